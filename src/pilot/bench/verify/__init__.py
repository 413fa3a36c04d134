"""`pilot bench verify`: how often the done gate is wrong about end states whose truth is known."""
