//! The fields `page_size` and `page_token`, which every list request has.

use super::violations::Violations;

const DEFAULT_PAGE_SIZE: u32 = 50;
const MAX_PAGE_SIZE: u32 = 1_000;

pub fn page_size(requested: i32, violations: &mut Violations) -> u32 {
    match u32::try_from(requested) {
        Ok(0) => DEFAULT_PAGE_SIZE,
        Ok(size) => size.min(MAX_PAGE_SIZE),
        Err(_) => {
            let problem = format_args!("{requested} is negative; use 1 to {MAX_PAGE_SIZE}");
            violations.add("page_size", problem);
            0
        }
    }
}

/// Where a page starts, as `read` finds it in the token. `None` for the first page, whose token is
/// empty.
pub fn page_start<'a, T>(
    token: &'a str,
    read: impl FnOnce(&'a str) -> Option<T>,
    violations: &mut Violations,
) -> Option<T> {
    let start = read(token);
    if start.is_none() && !token.is_empty() {
        violations.add(
            "page_token",
            "not a token of this list; use a next_page_token, with the status and filters that it came with",
        );
    }
    start
}
