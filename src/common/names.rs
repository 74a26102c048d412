//! Players' default names.

/// The name of a player who has given none.
pub fn default_name(id: i32) -> String {
    format!("Player {id}")
}

/// `name`, unless it is empty or some seat's default, and so says nothing of who sits there.
pub fn given_name(name: &str) -> Option<&str> {
    let id = name.rsplit(' ').next().and_then(|id| id.parse().ok());
    Some(name).filter(|name| !name.is_empty() && id.is_none_or(|id| *name != default_name(id)))
}
