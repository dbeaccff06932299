"""Functions for the top BUILD file, which may not define its own."""

def sources(patterns):
    """The files that match patterns of xla_kernels/sources.bzl."""
    return native.glob(["xla_kernels/" + pattern for pattern in patterns])

def family_names(patterns):
    return [header.split("/")[-1].removesuffix(".h") for header in sources(patterns)]

def for_gcc(flags):
    return select({"//:gcc": flags, "//conditions:default": []})

def machine_code_for(cards):
    """nvcc's flags for these cards. The first one's PTX serves them all, and any later card."""
    codes = ["sm_" + card for card in cards] + ["compute_" + cards[0]]
    return "".join([" -gencode=arch=compute_%s,code=%s" % (cards[0], code) for code in codes])
