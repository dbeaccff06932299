workspace(name = "jaxcomplex")

load("//tools/bazel:repositories.bzl", "placeholder", "xla_ffi")

xla_ffi(name = "xla_ffi")

# Bazel would download these three, though only its built-in C++ rules are used here.
placeholder(
    name = "rules_cc",
    files = {
        "cc/defs.bzl": "\n".join(["%s = native.%s" % (rule, rule) for rule in [
            "cc_binary",
            "cc_library",
            "cc_toolchain",
            "cc_toolchain_suite",
        ]]),
    },
)

placeholder(
    name = "bazel_skylib",
    files = {"bzl_library.bzl": "def bzl_library(**kwargs): pass"},
)

placeholder(
    name = "rules_python",
    files = {"python/defs.bzl": "\n".join([
        "py_%s = native.py_%s" % (kind, kind)
        for kind in [
            "binary",
            "library",
            "test",
        ]
    ])},
)
