def simulate(x):
    return {
        "t": 25 + 8 / (x["v"] * x["w"]) ** 0.5,
        "p": 101325 + 9e4 * x["v"] ** 1.75 / x["w"] ** 2,
    }
