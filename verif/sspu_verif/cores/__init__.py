"""One package for each family. Each exports `CHECKS`, the family's test plan."""
