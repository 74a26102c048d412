//! What is served beside the RPCs: the page, the probes and the metrics port.

pub mod page;
pub mod probes;
pub mod scrape;
