def cheap(n, w, h, q, L=0.96, P=800):
    rho, mu, k, cp = 1065, 3.6e-3, 0.39, 3315
    w *= 1e-3
    h *= 1e-3
    Q = q / 6e4
    D = 2 * w * h / (w + h)
    v = Q / w / h
    Re = rho * v * D / mu
    Pr = mu * cp / k
    f = ((72 / Re) ** 3 + (0.316 * Re**-0.25) ** 3) ** (1 / 3)
    Nu = (5**3 + 1.95**3 * Re * Pr * D / L + (0.008 * Re**0.85 * Pr**0.4) ** 3) ** (1 / 3)
    dT = (
        P / (rho * Q * cp)
        + P / (Nu * k / D * 2 * (w + h) * n * L)
        + P / (L * 0.18) * ((0.18 / n - w) ** 2 / 8 / (170 * 0.005))
    )
    return dT, (f * n * L / D + 2.4 * (n - 1)) * rho * v * v / 2e3


def fluent(n, w, h, q, L=0.96):
    dT, dp = cheap(n, w, h, q, L)
    return 20 + dT * (1.10 + 0.10 * (w - 10) / 14), dp * (1.10 + 0.10 * (q - 3) / 7)


def sim(i):
    t, dp = fluent(i["passes"], i["w"], i["h"], i["q"], i.get("length", 960) / 1e3)
    return {"t_max": t, "dp": dp}
