"""Many runs that differ in some settings and in their seeds, trained side by side."""
