//! The `Program` class.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use lc3jit::{BuildError, BuildOptions, Edition};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::convert::{Object, convert_convention, convert_diagnostics, run_build};

/// A program that is built from the C, assembly and image files at `paths`.
#[pyclass(frozen, module = "lc3jit")]
pub struct Program {
    pub program: Arc<lc3jit::Program>,
    pub edition: Edition,
}

impl Program {
    /// Returns the program for `edition` that `build` creates.
    fn build_with(
        py: Python,
        edition: Edition,
        build: impl Send + FnOnce() -> Result<lc3jit::Program, BuildError>,
    ) -> PyResult<Self> {
        Ok(Program { program: Arc::new(run_build(py, build)?), edition })
    }
}

#[pymethods]
impl Program {
    #[new]
    #[pyo3(signature = (*paths, edition=3, convention=None, optimize=true, include_directories=Vec::new(), defines=Vec::new()))]
    fn new(
        py: Python,
        paths: Vec<PathBuf>,
        edition: i64,
        convention: Option<&str>,
        optimize: bool,
        include_directories: Vec<PathBuf>,
        defines: Vec<String>,
    ) -> PyResult<Self> {
        let mut options = BuildOptions::default();
        let compiler = &mut options.compiler;
        compiler.edition = match edition {
            2 => Edition::Second,
            3 => Edition::Third,
            _ => {
                return Err(PyValueError::new_err(format!(
                    "edition is {edition}; expected 2 or 3"
                )));
            }
        };
        (compiler.convention, compiler.optimise) = (convert_convention(convention)?, optimize);
        (compiler.c.include_dirs, compiler.c.defines) = (include_directories, defines);
        Self::build_with(py, options.compiler.edition, || lc3jit::Program::load(&paths, &options))
    }

    /// Assemble `text` with the default options.
    #[staticmethod]
    fn from_assembly(py: Python, text: &str) -> PyResult<Self> {
        Self::build_with(py, Edition::default(), || lc3jit::Program::from_assembly(text))
    }

    /// Compile `text` with the default options.
    #[staticmethod]
    fn from_c(py: Python, text: &str) -> PyResult<Self> {
        Self::build_with(py, Edition::default(), || lc3jit::Program::from_c(text))
    }

    /// The address of each label and function.
    #[getter]
    fn symbols(&self) -> BTreeMap<&str, u16> {
        self.program.symbols.iter().map(|(name, address)| (name, address.0)).collect()
    }

    /// The warnings of the build.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        convert_diagnostics(py, self.program.warnings.iter(), &self.program.sources)
    }
}
