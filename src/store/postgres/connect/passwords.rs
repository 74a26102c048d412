//! The password: as it was given, or from a password file, which is read for each connection.

use std::path::PathBuf;

use tokio_postgres::Config;

use super::host::Host;
use super::options::Options;
use crate::common::text_file::TextFile;

pub enum Passwords {
    Given(Vec<u8>),
    File(PathBuf),
    None,
}

impl Passwords {
    pub fn new(options: &mut Options) -> Self {
        let usual = || std::env::home_dir().map(|home| home.join(".pgpass"));
        let file = options.text("passfile").map(PathBuf::from).or_else(usual);
        match (options.bytes("password"), file) {
            (Some(password), _) => Self::Given(password),
            (None, Some(file)) => Self::File(file),
            (None, None) => Self::None,
        }
    }

    pub fn at(&self, host: &Host, config: &Config) -> Result<Option<Vec<u8>>, String> {
        let file = match self {
            Self::Given(password) => return Ok(Some(password.clone())),
            Self::File(path) if path.is_file() => TextFile::read("passfile", path)?,
            Self::File(_) | Self::None => return Ok(None),
        };
        let [database, user] =
            [config.get_dbname(), config.get_user()].map(Option::unwrap_or_default);
        let find = |name| find(&file.text, [name, &host.port.to_string(), database, user]);
        let as_local = || host.is_socket().then(|| find("localhost")).flatten();
        Ok(find(&host.name).or_else(as_local).map(String::into_bytes))
    }
}

/// A line is `host:port:database:user:password`, where `*` matches anything.
fn find(text: &str, wanted: [&str; 4]) -> Option<String> {
    let matches = |fields: &Vec<String>| {
        fields.len() > wanted.len()
            && fields.iter().zip(wanted).all(|(field, it)| field == "*" || field == it)
    };
    text.lines().map(fields).find(matches).map(|mut fields| fields.swap_remove(wanted.len()))
}

/// A backslash makes the next character plain.
fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut rest) = (Vec::new(), String::new(), line.chars());
    while let Some(next) = rest.next() {
        match next {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(rest.next().unwrap_or(next)),
            _ => field.push(next),
        }
    }
    fields.push(field);
    fields
}

#[cfg(test)]
mod tests {
    use super::find;

    #[test]
    fn the_first_line_that_matches_gives_the_password() {
        let file = "#a:1:db:ada:no\r\n\na:1:db\na:2:*:*:no\n\\:\\:1:*:db:ada:six\r\na:*:db:ada:p\\:\\\\s\n*:*:*:ada:any";
        let found = ["a", "::1", "b"].map(|host| find(file, [host, "1", "db", "ada"]).unwrap());
        assert_eq!(found, ["p:\\s", "six", "any"]);
        assert_eq!(find(file, ["b", "1", "db", "bo"]), None);
    }
}
