//! The password file, which is read for each connection that has been given no password.

use std::path::PathBuf;

use tokio_postgres::Config;

use super::host::Host;
use super::options::Options;
use crate::common::text_file::TextFile;

pub struct Passwords(Option<PathBuf>);

impl Passwords {
    pub fn new(options: &mut Options) -> Self {
        let usual = || std::env::home_dir().map(|home| home.join(".pgpass"));
        Self(options.take("passfile").map(PathBuf::from).or_else(usual))
    }

    pub fn at(&self, host: &Host, config: &Config) -> Result<Option<String>, String> {
        let needed =
            self.0.as_ref().filter(|path| config.get_password().is_none() && path.is_file());
        let Some(path) = needed else { return Ok(None) };
        let file = TextFile::read("passfile", path)?;
        let [database, user] =
            [config.get_dbname(), config.get_user()].map(Option::unwrap_or_default);
        let find = |name| find(&file.text, [name, &host.port.to_string(), database, user]);
        let as_local = || host.is_socket().then(|| find("localhost")).flatten();
        Ok(find(&host.name).or_else(as_local))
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
