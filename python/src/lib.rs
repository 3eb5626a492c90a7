//! The native module of the `lc3jit` Python package. `lc3jit/_native.pyi` declares its types.

#![cfg(feature = "extension")]

mod convert;
mod program;
mod simulator;
mod suite;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::program::Program;
    #[pymodule_export]
    use crate::simulator::{Simulator, Snapshot};
    #[pymodule_export]
    use crate::suite::TestSuite;
}
