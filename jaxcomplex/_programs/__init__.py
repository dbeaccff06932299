"""Reading and running jaxprs, for the layers that rewrite them."""
