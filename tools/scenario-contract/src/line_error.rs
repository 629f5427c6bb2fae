//! A fault in a feature file or a step file.

#[derive(Debug, Clone)]
pub struct LineError {
    /// The line of the fault, counting from 1.
    pub line: usize,
    pub message: String,
}

impl From<gw_python::Error> for LineError {
    fn from(error: gw_python::Error) -> Self {
        Self {
            line: error.line,
            message: format!("it is not Python: {}", error.message),
        }
    }
}
