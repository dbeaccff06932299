"""The external repositories, all made locally."""

def _xla_ffi(context):
    python = context.getenv("PYTHON", "python3")
    found = context.execute([python, "-c", "import jaxlib as j; print(j.__version__, j.__file__)"])
    version, _, path = found.stdout.strip().partition(" ")
    if version != "0.7.2":
        fail("Set PYTHON to an interpreter that has jaxlib==0.7.2: a library built on newer " +
             "headers does not load on older JAX. %s has: %s" % (python, version or found.stderr))
    context.symlink(context.path(path).dirname.get_child("include", "xla", "ffi"), "xla/ffi")
    context.file("BUILD.bazel", """
package(default_visibility = ["//visibility:public"])
filegroup(name = "files", srcs = glob(["xla/ffi/api/*.h"]))
cc_library(name = "xla_ffi", hdrs = [":files"], includes = ["."])
""")

xla_ffi = repository_rule(_xla_ffi, local = True)

def _placeholder(context):
    context.file("BUILD.bazel")
    for path, content in context.attr.files.items():
        context.file(path, content)
        context.file(context.path(path).dirname.get_child("BUILD.bazel"))

placeholder = repository_rule(_placeholder, attrs = {"files": attr.string_dict()})
