"""The expressions that random programs are made of.

{a} and {b} are any arrays, {z} and {w} complex ones, {x} and {y} real ones and {i} one of integers.
{v} is the program's first argument, which no op has rounded. {s} is a Python number, {r} a real
one, {axis} an axis of the first array and {cut} a function that has a cut. An expression that
does not fit its operands' shapes or types is simply not used.
"""

SCALARS = ["2", "-1", "0.5", "-0.3", "1", "0.0", "1j", "-1j", "0j", "(0.5 - 0.25j)", "-2j * np.pi"]
REAL_SCALARS = ["2", "-1", "0.5", "-0.3", "1.5", "0.0"]
CUTS = [f"jnp.{name}" for name in ["sqrt", "sqrt", "log", "log", "angle", "arccosh", "arctanh"]]

_FUNCTIONS = "exp log sqrt sin cos tan sinh cosh tanh expm1 log1p log2"
_INVERSES = "arcsin arccos arctan arcsinh arccosh arctanh"

FUNCTIONS = [
    *(f"jnp.{name}({{z}})" for name in f"{_FUNCTIONS} {_INVERSES}".split()),
    *(f"{{cut}}(-jnp.{name}({{z}}))" for name in ["exp", "sin", "cos", "arctan", "arctanh"]),
    *(f"jnp.{name}({{a}})" for name in ["abs", "sign", "angle", "conj", "real", "imag", "square"]),
    "{cut}({z})",
    "{cut}(-{z})",
    "{cut}({x} + 0j)",
    "lax.rsqrt({z})",
    "jax.nn.sigmoid({z})",
    "jnp.power({z}, 0.3)",
    "jnp.power({z}, -1.5)",
    "jnp.power(off_axes({z}), {b} / 4)",
    "jnp.reciprocal({z})",
    "{a} ** 2",
    "{z} ** 3",
    "{z} ** -2",
    "jc.exp({z})",
    "jc.sqrt({z})",
]

REAL_FUNCTIONS = [
    *(f"jnp.{name}({{x}})" for name in f"{_FUNCTIONS} {_INVERSES} floor ceil exp2".split()),
    *(f"jax.nn.{name}({{x}})" for name in ["relu", "softplus", "sigmoid", "gelu", "silu", "elu"]),
    *(f"jnp.{name}({{x}}, {{y}})" for name in ["hypot", "logaddexp", "maximum", "arctan2"]),
    "jnp.clip({x}, -0.7, 0.6)",
    "jnp.abs({x}) ** {r}",
    "{x} % 1.25",
    "({x} > {y}).astype(int)",
    "({i} * {i} + 1) % 3",
    "{i} // 2 - {i}",
    "lax.conj({x})",
    "{x}.astype(complex)",
    "lax.complex({x}, {y})",
]

ARITHMETIC = [
    *(f"{{a}} {op} {{b}}" for op in "+-*"),
    *(f"{{z}} {op} {{b}}" for op in "+-**"),
    "jnp.divide({a}, {b})",
    "jnp.divide({z}, {b})",
    "jnp.divide({z}[:, None], {b})",
    *(f"{{a}}[..., None] {op} {{z}}" for op in "+-*"),
    *(f"{{z}}[:, None] {op} {{b}}" for op in "+-*"),
    *(f"{{a}} {op} {{s}}" for op in "+-*"),
    "jnp.divide({a}, {s})",
    *(f"{{s}} {op} {{a}}" for op in "+-*"),
    "jnp.divide({s}, {a})",
    "-{a}",
    "{z} * {i}",
    "jnp.multiply({z}, {x} > 0.1)",
    "jnp.where({x} > 0.1, {a}, {b})",
    "jnp.where({z}.real < 0.2, {s}, {z})",
    "jnp.where(jnp.isfinite({z}), {z}, 0)",
    "jax.jit(lambda t: t * np.linspace(1, 2, t.shape[-1], dtype=t.real.dtype))({z})",
    "lax.stop_gradient({a}) * 0.5 + {a}",
    "{a} * jnp.ones_like({b}) + jnp.zeros_like({z})",
]

# What `upgrade` recognises, and what only looks like it.
PATTERNS = [
    "jnp.exp(1j * {x})",
    "jnp.exp(-2j * np.pi * {x}[..., None] * {y})",
    "jnp.exp(jnp.divide({x}, 2j) - 1j * {y})",
    "jnp.exp(lax.complex(jnp.zeros_like({y}), {x}))",
    "jnp.exp(lax.complex(jnp.zeros(5, {x}.dtype), {x}.sum()))",
    "jnp.exp(lax.complex(0 * {x}, {y}))",
    "jnp.exp(lax.complex(0 * {x}, jnp.tanh({x})))",
    "{cut}(-jnp.exp(1j * {x}))",
    "jnp.abs({z}) ** 2",
    "jnp.abs({z}) * jnp.abs({z})",
    "jnp.log(jnp.cosh({z}))",
    "{z} + jnp.log1p(jnp.exp(-2 * {z}))",
    "jnp.arctan2({z}.imag, {z}.real)",
    "jnp.log({v} / {v})",
    "{cut}(-{v} / {v})",
    "{cut}(lax.conj({x})) * 2 + 1",
    "{cut}((-({z}[:, None] + {z})).sum(-1))",
    "{cut}((-({z}[:, None] + {w})).sum(-1)).sum(1)",
    "{cut}(-({z}.conj().T @ {z}))",
    "{z} * jax.vmap(jnp.hypot, (0, None))({x}, {y})",
    "jnp.exp(1j * jax.vmap(jnp.hypot, (0, None))({x}, {x}))",
    "jnp.exp(1j * jax.vmap(jnp.logaddexp, (None, 0))({x}, {y}))",
    "jnp.exp(1j * jax.vmap(jnp.logaddexp, (0, None), 1)({x}, {x}))",
    "{z} * jax.jit(jax.vmap(jax.grad(jax.nn.relu)))({x}.ravel()).reshape({x}.shape) * {z}",
    "jnp.multiply({z}[:, None] - {x}, {x} > {z}[:, None].real)",
    "jnp.exp(1j * jnp.fmod(102.0, jnp.broadcast_to({x}.sum(), {z}.shape) + 2)) * {z}",
    "{z} * leaky_in_slope({x}) * {z}",
    "jnp.exp(1j * jnp.linalg.norm({x}[:, None] - {y}, axis=-1))",
    "{z}.at[0].apply(lambda v: jax.numpy.sqrt(off_axes(v)))",
    "lax.reduce(off_axes({z}) + 4, np.zeros((), {z}.dtype), add_in_quadrature, (0,))",
    "{cut}(-jnp.broadcast_to({z}[..., None], (*{z}.shape, 9))) * {b}",
    "jnp.exp(1j * jnp.broadcast_to({x}, (12, *{x}.shape)) + jnp.full_like({z}, 0.5))",
    "jnp.where(jnp.full_like({x}, 1) > {y}[0], jnp.log(jnp.full_like({z}, {w}.sum())), 1j)",
]

SHAPES = [
    "{a}.sum({axis})",
    "{z}.sum({axis})",
    "(-{z}).sum({axis}, keepdims=True)",
    "{a}.sum()",
    "{z}.mean({axis})",
    "{x}.max({axis})",
    "{a} @ {b}",
    "{z} @ {b}",
    "{z}.conj().T @ {b}",
    "{z}.conj() @ {w}.conj().T",
    "{z}.conj().T @ {z}",
    "{z} @ {z}.conj().T",
    "jnp.vdot({z}, {b})",
    "jnp.einsum('ij,ij->i', {z}, {b})",
    "jnp.einsum('...i,...j->...ij', {z}, {b})",
    "jnp.tensordot({z}, {b}, (0, 0))",
    "{a}.T",
    "jnp.moveaxis({a}, {axis}, 0)",
    "{a}.reshape(-1)",
    "jnp.expand_dims({a}, {axis})",
    "jnp.broadcast_to({a}, (2, *{a}.shape))",
    "{a}[0]",
    "{a}[..., -1]",
    "{z}[:8]",
    "{z}[::16, ::16]",
    "{a}[::-1]",
    "{a}[1:] - {a}[:-1]",
    "{z}[{i}]",
    "jnp.take({z}, jnp.array([0, 1, 999]), {axis}, fill_value=0)",
    "jnp.diagonal({z})",
    "jnp.diagonal(jnp.exp({z}[:, None] * {w} / 4))",
    "jnp.sqrt({z}[:, None] - {b}).T[:3]",
    "lax.dynamic_index_in_dim({z}, {i}.sum(), {axis})",
    "jnp.stack([{a}, -{a}, {a} * 2], -1)",
    "jnp.roll({a}, 1, {axis})",
    "jnp.cumsum({z}, {axis})",
    "jnp.multiply({z}, jnp.eye(*{z}.shape, dtype=bool))",
    "{z}.at[0].add({s})",
]

# Sums and maxima over pairs, which take cheaper instructions or must repeat their bits.
PAIRS = [
    "jnp.exp(1j * {x}[:, None] * {y}) @ {y}",
    "({w} * jnp.exp({x}[:, None] * {w} / 4)).sum(1)",
    "(jnp.log({z}[:, None] - {b}) * {b}).sum(1)",
    "jnp.divide({w}, {z}[:, None] - {w} + 1j).sum({axis})",
    "jnp.divide(jnp.exp(1j * {x}[:, None] * {y}), 1 + ({x}[:, None] - {y}) ** 2).sum(1)",
    "(jnp.reciprocal({z}[:, None] - {b} + 1j) ** 2).imag.sum(0)",
    "{cut}(jnp.divide(-{v}[:, None], {v}).sum(1))",
    "{cut}(-jnp.exp(1j * {x}[:, None] * {y})).sum(1)",
    "({z}[:, None] * jnp.cos({x}[:, None] * {y}) * jnp.tanh({y})).sum(1)",
    "({w} * jnp.sqrt(({x}[:, None] - {y}) ** 2 + ({x}[:, None] + {y}) ** 2 + 1) ** {r}).sum(1)",
    "jnp.abs({z}[:, None] - {b} + 0.1).max(1)",
    "({z}[:, None] * {b}).real.min({axis})",
    "jax.nn.logsumexp(({z}[:, None] * {b}).real, 1)",
    "jax.nn.softmax(({z}[:, None] * {w}).imag, 1) @ {w}",
    "(lambda d: jnp.where(d == d.max(0), {z}[:, None], 0).sum(0))({z}.real[:, None] * {y})",
]

MATRICES = [
    "jnp.linalg.solve(matrices({z}, 3), matrices({w}, 3)[0, 0])",
    "jax.vmap(jnp.linalg.solve, (None, 0))(matrices({z}, 2)[0], matrices({a}, 2)[:, 0])",
    "jnp.linalg.inv(matrices({a}, 4))",
    "jax.vmap(jnp.linalg.inv, 1)(matrices({z}, 2).swapaxes(0, 1))",
    "jnp.linalg.det(matrices({z}, 5))",
    "sum(jnp.linalg.slogdet(matrices({z}, 3)))",
    "jnp.linalg.eigvalsh(matrices({z}, 3))",
    "jax.vmap(jnp.linalg.eigh)(matrices({z}, 4))[0]",
    "(lambda w, v: v * w[:, None] ** 2 @ v.conj().mT)(*jnp.linalg.eigh(matrices({z}, 3)))",
    "jax.scipy.linalg.expm(-0.2j * matrices({z}, 2))",
]

# Loops whose state takes a linear step, and some that only look so.
SCANS = [
    "lax.scan(lambda h, b: (0.5j * h + b,) * 2, {z}[0], {z})[1]",
    "lax.scan(lambda h, a: (h * jnp.exp(1j * a) - 1, h), {z}[0], {z}.real, reverse=True)[1]",
    "lax.scan(lambda h, b: (b - 0.5 * h, jnp.sin(b)), {z}[0], {z})[0]",
    "{cut}(lax.scan(lambda h, b: (0.5 * h - b * b,) * 2, -1 + 0j, {x}.ravel() + 0j)[1])",
    "lax.scan(lambda x, a: (a @ x / 2, None), matrices({z}, 2)[0], matrices({w}, 2))[0]",
    "lax.scan(lambda x, a: (x @ (a / 2), x), matrices({z}, 3)[:, 0], matrices({a}, 3))[1]",
    "jax.vmap(lambda x, y: lax.scan(lambda x, t: (jnp.cos(t * y) @ x + t,) * 2, x, y[0])[1])"
    "(matrices({z}, 3), matrices({x}, 3))",
]

# These call {f}, a new random function of two arrays like {a} and {b}.
CALLS = [
    "jax.jit({f})({a}, {b})",
    "jax.jit({f})({a}, {b})",
    "jax.named_scope('part')({f})({a}, {b})",
    "jax.checkpoint({f})({a}, {b})",
    "jax.checkpoint({f}, policy=jax.checkpoint_policies.dots_saveable)({a}, {b})",
    "lax.cond(jnp.real({a}).sum() > 0.1, {f}, lambda *xs: -{f}(*xs), {a}, {b})",
]
# Here {f} takes a slice of {a} and all of {b}.
LOOPS = [
    "lax.map(lambda row: {f}(row, {b}), {a})",
    "lax.scan(lambda n, row: (n + 1, {f}(row, {b}) / n), 1, {a})[1]",
    "lax.fori_loop(1, 3, lambda n, t: t / 2 + {f}({a}[n], {b}), {f}({a}[0], {b}))",
    "lax.while_loop(lambda t: t[0] < 2, lambda t: (t[0] + 1, t[1] + {f}({a}[-1], {b})),"
    " (0, {f}({a}[0], {b})))[1]",
]
RULES = ["{z} * with_own_jvp({z})", "jnp.exp(with_own_vjp({z})) * {b}"]

# What the expressions call. `jax.numpy` is JAX's own even in the oracle.
PRELUDE = """\
def off_axes(z):
    return z / (1 + jax.numpy.abs(z + 0.1j)) + (2 + 2j)

def matrices(z, n):
    # Seven of them, far from singular and with eigenvalues well apart.
    z = jax.numpy.resize(jax.numpy.where(abs(z) < 1e3, z, 0), (7, n, n))
    return z / (n + n * abs(z + 0.1j)) / 2 + np.diag(np.arange(1, n + 1, dtype=np.float32))

def add_in_quadrature(p, q):
    return jax.numpy.sqrt(p * p + q * q)

leaky_in_slope = jax.custom_jvp(jax.nn.relu)
leaky_in_slope.defjvps(lambda t, _, x: t * jax.numpy.where(x > 0, 1, 0.25).astype(x.dtype))

with_own_jvp = jax.custom_jvp(lambda z: jax.numpy.log(off_axes(z)))
with_own_jvp.defjvps(lambda t, _, z: t * jax.numpy.cos(off_axes(z)))

with_own_vjp = jax.custom_vjp(lambda z: jax.numpy.sqrt(off_axes(z)))
with_own_vjp.defvjp(lambda z: (with_own_vjp(z), z), lambda z, c: (c * off_axes(z),))
"""
