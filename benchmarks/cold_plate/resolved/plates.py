"""The plates of cold_plate_resolved.csv by name, each with its role. Sizes are written in mm."""

WATER = {"density": 998.2, "viscosity": 1.003e-3, "conductivity": 0.6, "heat_capacity": 4182}
WARM = {"density": 983.2, "viscosity": 4.66e-4, "conductivity": 0.651, "heat_capacity": 4185}
GLYCOL = {"density": 1065, "viscosity": 3.2e-3, "conductivity": 0.39, "heat_capacity": 3330}


def metres(**sizes):
    return {name: round(size / 1e3, 9) for name, size in sizes.items()}


def serpentine(reynolds, passes, channel, body, coolant=WATER, **others):
    """`reynolds` is the inlet's, `channel` a width and a height, and `body` the plate's sizes."""
    names = ("channel_width", "channel_height", "plate_length", "plate_width", "plate_thickness")
    sizes = metres(**dict(zip(names, (*channel, *body), strict=True)))
    return (
        {"layout": "serpentine", "reynolds": reynolds, "passes": passes} | sizes | coolant | others
    )


def path(reynolds, points, *sizes):
    points = [[x / 1e3, y / 1e3] for x, y in points]
    return serpentine(reynolds, 1, *sizes, layout="path", path=points)


def parallel(header_width, *sizes, **others):
    return serpentine(*sizes, layout="parallel", **metres(header_width=header_width), **others)


def ported(position, diameter, header, base, *sizes, **others):
    own = metres(port_diameter=diameter, header_height=header[1], base_thickness=base)
    return parallel(header[0], *sizes, port_position=position, **own, **others)


STAIRS = [(0, 10), (40, 10), (40, 25), (80, 25), (80, 60), (20, 60), (20, 80)]
HOOK = [(0, 12), (95, 12), (95, 55), (50, 55), (50, 40), (15, 40), (15, 70)]
LOOP = [(0, 10), (60, 10), (60, 45), (85, 45), (85, 20), (130, 20), (130, 60)]

PLATES = {
    # The set-up's own checks: straight ducts, a finer mesh, and two laminar rows of the example.
    "D1": ("duct", serpentine(5000, 1, (11.78, 4.04), (900, 16, 8))),
    "D2": ("duct", serpentine(10_000, 1, (11.78, 4.04), (900, 16, 8))),
    "D3": ("duct", serpentine(15_000, 1, (5, 5), (600, 9, 9), GLYCOL)),
    "S1": ("example", serpentine(354, 4, (5, 4), (280, 100, 7), power=120)),
    "P1": ("example", parallel(10, 543, 5, (6, 5), (330, 110, 8), power=150)),
    "T1": ("fit", serpentine(5000, 3, (6, 5), (150, 66, 8))),
    "T2": ("fit", serpentine(2000, 3, (8, 4), (160, 54, 7))),
    "T3": ("fit", serpentine(3000, 2, (4, 6), (200, 14, 9), GLYCOL)),
    "T4": ("fit", serpentine(15_000, 2, (10, 3), (140, 32, 6), WARM)),
    "T5": ("fit", serpentine(9000, 2, (5, 5), (120, 90, 8))),
    "T6": ("fit", serpentine(4000, 3, (12, 3), (140, 44, 6))),
    "T7": ("fit", serpentine(7000, 2, (3, 6), (110, 30, 9), WARM)),
    "T8": ("fit", serpentine(2500, 2, (6, 6), (260, 70, 9), WARM)),
    "U1": ("check", serpentine(2200, 4, (5, 4), (180, 72, 7), GLYCOL)),
    "U2": ("check", serpentine(3500, 3, (9, 4), (220, 90, 8))),
    "U3": ("check", serpentine(7000, 3, (6, 4), (130, 33, 7))),
    "U4": ("check", serpentine(14_000, 2, (7, 5), (240, 50, 9), WARM)),
    "U5": ("check", serpentine(2800, 3, (7, 3), (300, 60, 6), WARM)),
    "U6": ("check", serpentine(5500, 2, (10, 4), (320, 80, 8), GLYCOL)),
    "W1": ("fit", path(500, STAIRS, (5, 4), (100, 80, 7))),
    "W2": ("check", path(4500, HOOK, (6, 4), (110, 70, 7))),
    "W3": ("check", path(300, HOOK, (6, 3), (110, 70, 6), GLYCOL)),
    "W4": ("check", path(700, LOOP, (4, 4), (160, 60, 7))),
    "Q1": ("fit", parallel(8, 4000, 3, (5, 4), (160, 48, 7))),
    "Q2": ("fit", parallel(12, 10_000, 3, (5, 5), (200, 45, 8))),
    "Q3": ("fit", parallel(6, 2200, 4, (6, 3), (180, 52, 6), GLYCOL)),
    "R1": ("check", parallel(10, 3000, 4, (6, 5), (240, 70, 8))),
    "R2": ("check", parallel(7, 8000, 3, (4, 4), (150, 42, 7), WARM)),
    "M1": ("fit", ported("middle", 4, (4, 3), 1.5, 3000, 24, (0.5, 3), (48, 24, 6))),
    "M2": ("fit", ported("opposite", 4, (5, 4), 1, 1000, 14, (1, 2), (70, 28, 6), GLYCOL)),
    "M3": ("fit", ported("same_side", 5, (4, 4), 1, 3500, 12, (2, 1.2), (130, 32, 6))),
    "M4": ("fit", ported("middle", 6, (7, 5), 1.5, 600, 12, (3, 3), (110, 72, 8))),
    "M5": ("fit", ported("opposite", 6, (5, 5), 1, 7000, 6, (1.5, 3), (90, 21, 7))),
    "M6": ("fit", ported("middle", 7, (5, 4), 1, 5000, 16, (1.5, 2), (90, 48, 6), WARM)),
    "M7": ("fit", ported("middle", 5, (5, 5), 1.5, 600, 8, (0.4, 1.2), (45, 6.4, 8))),
    "M8": ("fit", ported("middle", 6, (8, 2), 1.5, 300, 8, (0.4, 2), (46, 6.4, 6))),
    "M9": ("fit", ported("middle", 6, (5, 3), 1.5, 2600, 100, (0.2, 3), (55, 40, 6), GLYCOL)),
    "N1": ("check", ported("opposite", 5, (6, 5), 1, 2500, 14, (0.8, 2.5), (62, 21, 7))),
    "N2": ("check", ported("same_side", 4, (6, 4), 1, 800, 10, (2.5, 2), (100, 50, 6), GLYCOL)),
    "N4": (
        "check",
        ported("middle", 5, (6, 4), 2, 4000, 20, (0.8, 2), (66, 32, 8), lid_conductivity=0.2),
    ),
    "N5": ("check", ported("middle", 5, (4, 4), 1.5, 3500, 60, (0.3, 2.5), (50, 36, 7))),
    "N6": ("check", ported("opposite", 5, (5, 4), 1, 2200, 40, (0.3, 2), (52, 24, 6), GLYCOL)),
    "L1": ("lid", serpentine(900, 1, (0.231, 0.713), (45, 0.467, 2.713), lid_conductivity=0.2)),
    "L2": ("lid", serpentine(500, 1, (6, 2), (300, 12, 6), lid_conductivity=0.2)),
    "L3": ("lid", serpentine(900, 1, (0.231, 0.713), (45, 0.467, 2.713))),
    "L4": ("lid", serpentine(150, 1, (0.2, 3), (35, 0.4, 6), GLYCOL, lid_conductivity=0.2)),
    "T1f": ("finer", serpentine(5000, 3, (6, 5), (150, 66, 8), refinement=1.4)),
}
