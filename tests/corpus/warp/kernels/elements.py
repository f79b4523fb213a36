"""Finite elements: heat in a plate, and elasticity of a beam."""

import warp as wp
from warp import fem


@fem.integrand
def conduction(s: fem.Sample, domain: fem.Domain, u: fem.Field, v: fem.Field, step: float):
    conductivity = 1.0 + wp.length_sq(domain(s))
    return u(s) * v(s) + step * conductivity * wp.dot(fem.grad(u, s), fem.grad(v, s))


@fem.integrand
def torch(s: fem.Sample, domain: fem.Domain, v: fem.Field, centre: wp.vec2):
    return wp.exp(-20.0 * wp.length_sq(domain(s) - centre)) * v(s)


@fem.integrand
def elasticity(s: fem.Sample, u: fem.Field, v: fem.Field, shear: float, bulk: float):
    return 2.0 * shear * wp.ddot(fem.D(u, s), fem.D(v, s)) + bulk * fem.div(u, s) * fem.div(v, s)


@fem.integrand
def strain_energy(s: fem.Sample, u: fem.Field):
    gradient = fem.grad(u, s) + wp.identity(3, dtype=float)
    return 0.5 * (wp.ddot(gradient, gradient) - 3.0) - wp.log(wp.determinant(gradient))


def run():
    plate = fem.make_polynomial_space(fem.Grid2D(res=wp.vec2i(4, 4)), degree=2)
    fields = {"u": fem.make_trial(plate), "v": fem.make_test(plate)}
    fem.integrate(conduction, fields=fields, values={"step": 0.01})
    fem.integrate(torch, fields={"v": fields["v"]}, values={"centre": wp.vec2(0.5, 0.5)})

    beam = fem.make_polynomial_space(fem.Grid3D(res=wp.vec3i(4, 2, 2)), dtype=wp.vec3)
    fields = {"u": fem.make_trial(beam), "v": fem.make_test(beam)}
    fem.integrate(elasticity, fields=fields, values={"shear": 1.0, "bulk": 10.0})
    fem.integrate(strain_energy, domain=fem.Cells(beam.geometry), fields={"u": beam.make_field()})
