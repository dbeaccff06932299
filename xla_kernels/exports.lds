{
  global: jaxcomplex_*;
  local: *;
};
