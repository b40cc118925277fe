"""What is to be designed: variables, responses, limits, rules, formulas and units."""
