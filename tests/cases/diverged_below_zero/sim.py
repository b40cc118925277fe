def simulate(x):
    if x["v"] > 0.35:
        return {"t": -5000 * x["v"], "p": 9e4 * x["v"] ** 1.75 / x["w"] ** 2}
    return {"t": 25 + 8 / (x["v"] * x["w"]) ** 0.5, "p": 9e4 * x["v"] ** 1.75 / x["w"] ** 2}
