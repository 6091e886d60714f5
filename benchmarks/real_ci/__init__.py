"""How often a perfect fix ends `fixed` on real repositories' CI, with no settings."""
