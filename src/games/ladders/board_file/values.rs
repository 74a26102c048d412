//! Single values, as both forms of a board file write them and as errors quote them.

/// Spreadsheets and scripts write 16 as "16.0". "1.000" could be a thousand, so it is no number.
pub fn whole_number(text: &str) -> Option<i32> {
    let text = text.trim();
    text.strip_suffix(".0").or_else(|| text.strip_suffix(".00")).unwrap_or(text).parse().ok()
}

pub fn quoted(text: &str) -> String {
    let cut = if text.chars().nth(40).is_some() { "..." } else { "" };
    format!("{:?}{cut}", text.chars().take(40).collect::<String>())
}
