//! Certificates, keys and passwords in files, however an editor saved them.

use std::fmt::Display;
use std::path::Path;

/// A small file that the operator has named.
#[derive(Clone, PartialEq, Eq)]
pub struct TextFile {
    /// The flag or option, and the path.
    pub name: String,
    pub text: String,
}

impl TextFile {
    /// Its errors, and those of `fault`, are lines for the operator.
    pub fn read(flag: &str, path: &Path) -> Result<Self, String> {
        let file = Self { name: format!("{flag} {path:?}"), text: String::new() };
        let bytes = std::fs::read(path).map_err(|error| file.fault(error))?;
        Ok(Self { text: encoding_rs::UTF_8.decode(&bytes).0.into_owned(), ..file })
    }

    pub fn fault(&self, problem: impl Display) -> String {
        format!("cannot use {}: {problem}", self.name)
    }
}
