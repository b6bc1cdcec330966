"""A checked game as the engine gets it: types, expressions and instructions."""
