"""The machine-checked proof. `catalogue` lists the theorems; `kernel` decides."""
