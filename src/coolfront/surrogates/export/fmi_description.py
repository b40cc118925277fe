"""An FMU's modelDescription.xml."""

import re
from importlib.metadata import version
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from coolfront.problem.units import conversion, is_temperature, parse_unit, registry
from coolfront.surrogates.export.description import Description, unique

_BASE_UNITS = {
    "kilogram": "kg",
    "meter": "m",
    "second": "s",
    "ampere": "A",
    "kelvin": "K",
    "mole": "mol",
    "candela": "cd",
    "radian": "rad",
}
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_ENDS = {
    "low": "The low end of the 90 % interval of",
    "high": "The high end of the 90 % interval of",
}


def model_description(description: Description, name: str, guid: str) -> bytes:
    root = Element("fmiModelDescription", fmiVersion="2.0", modelName=name, guid=guid)
    root.set("description", _plain(" ".join(description.remarks)))
    root.set("generationTool", f"coolfront {version('coolfront')}")
    root.set("numberOfEventIndicators", "0")
    for interface in ("ModelExchange", "CoSimulation"):
        abilities = {"canGetAndSetFMUstate": "true", "canNotUseMemoryManagementFunctions": "true"}
        if interface == "CoSimulation":
            abilities["canHandleVariableCommunicationStepSize"] = "true"
        own = _add(root, interface, modelIdentifier=name, **abilities)
        _add(_add(own, "SourceFiles"), "File", name=f"{name}.c")
    units = [each.variable.unit for each in description.inputs]
    units += [output.unit for output in description.outputs]
    definitions, types = _add(root, "UnitDefinitions"), _add(root, "TypeDefinitions")
    for unit in dict.fromkeys(filter(None, units)):
        _define(definitions, unit)
    _add(_add(root, "LogCategories"), "Category", name="logStatusError")
    _add_variables(variables := _add(root, "ModelVariables"), types, description)
    structure = _add(root, "ModelStructure")
    for unknowns in (_add(structure, "Outputs"), _add(structure, "InitialUnknowns")):
        for index in range(len(description.inputs), len(variables)):
            _add(unknowns, "Unknown", index=index + 1)
    for empty in (part for part in (definitions, types) if not len(part)):
        root.remove(empty)
    indent(root)
    return bytes(tostring(root, encoding="UTF-8", xml_declaration=True))


def _add_variables(parent: Element, types: Element, description: Description) -> None:
    """In the order of their value references."""
    taken: list[str] = []

    def add(name: str, kind: str, own: dict[str, Any], **more: Any) -> None:
        taken.append(unique(_plain(name), taken))
        variable = _add(
            parent, "ScalarVariable", name=taken[-1], valueReference=len(parent), **more
        )
        _add(variable, kind, **own)

    for name, variable, start in description.inputs:
        if variable.choices:
            simple = _add(types, "SimpleType", name=(kind := f"Choice{len(types) + 1}"))
            items, names = _add(simple, "Enumeration"), list[str]()
            for value, choice in enumerate(variable.choices, start=1):
                names.append(unique(_plain(choice) or "_", names))
                _add(items, "Item", name=names[-1], value=value)
            own = {"declaredType": kind, "start": int(start) + 1}
            add(name, "Enumeration", own, causality="input", variability="discrete")
        else:
            own = _measure(variable.unit, bool(variable.difference))
            own |= {"min": variable.low, "max": variable.high, "start": start}
            add(name, "Real", own, causality="input")
    for key, unit, is_difference, *_ in description.outputs:
        add(key, "Real", _measure(unit, is_difference), causality="output")
    for end, words in _ENDS.items():
        for key, unit, is_difference, *_ in description.outputs:
            own = _measure(unit, is_difference)
            add(f"{key}_{end}", "Real", own, causality="output", description=f"{words} {key}")
    words = "Whether the design lies beyond all the runs"
    add(
        "extrapolates", "Boolean", {}, causality="output", variability="discrete", description=words
    )


def _measure(unit: str, is_difference: bool) -> dict[str, Any]:
    return ({"unit": unit} if unit else {}) | (
        {"relativeQuantity": "true"} if is_difference else {}
    )


def _define(parent: Element, unit: str) -> None:
    """Money and gauge pressures have no SI form, and so only a name."""
    element = _add(parent, "Unit", name=unit)
    if is_temperature(unit):
        factor, offset = conversion(unit, "K", difference=False)
        _add(element, "BaseUnit", K=1, factor=factor, offset=offset)
        return
    base = registry().Quantity(1.0, parse_unit(unit)).to_base_units()
    powers: dict[str, Any] = dict(base.unit_items())
    if all(name in _BASE_UNITS and power == int(power) for name, power in powers.items()):
        exponents = {_BASE_UNITS[name]: int(power) for name, power in powers.items()}
        _add(element, "BaseUnit", **exponents, factor=f"{base.magnitude:.15g}")


def _add(parent: Element, tag: str, /, **attributes: Any) -> Element:
    return SubElement(parent, tag, {key: _plain(str(value)) for key, value in attributes.items()})


def _plain(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
