//! Checking the fields that many requests have.

pub mod labels;
pub mod pages;
pub mod text;
pub mod violations;
