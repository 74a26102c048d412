//! libpq's options, from a `postgres://` URL and then from the environment. No message from here
//! quotes anything that could be a password.

use std::collections::BTreeMap;
use std::str::FromStr;

use percent_encoding::percent_decode_str;

const SCHEMES: [&str; 2] = ["postgres://", "postgresql://"];
const ESCAPE: &str = "write @ as %40, ? as %3F and & as %26 in a user name or a password";

/// The variables, and the option that each stands for.
const VARIABLES: [(&str, &str); 30] = [
    ("PGAPPNAME", "application_name"),
    ("PGCHANNELBINDING", "channel_binding"),
    ("PGCONNECT_TIMEOUT", "connect_timeout"),
    ("PGDATABASE", "dbname"),
    ("PGGSSENCMODE", "gssencmode"),
    ("PGHOST", "host"),
    ("PGHOSTADDR", "hostaddr"),
    ("PGLOADBALANCEHOSTS", "load_balance_hosts"),
    ("PGOPTIONS", "options"),
    ("PGPASSFILE", "passfile"),
    ("PGPASSWORD", "password"),
    ("PGPORT", "port"),
    ("PGREQUIREAUTH", "require_auth"),
    ("PGREQUIREPEER", "requirepeer"),
    ("PGREQUIRESSL", "requiressl"),
    ("PGSERVICE", "service"),
    ("PGSSLCERT", "sslcert"),
    ("PGSSLCERTMODE", "sslcertmode"),
    ("PGSSLCOMPRESSION", "sslcompression"),
    ("PGSSLCRL", "sslcrl"),
    ("PGSSLCRLDIR", "sslcrldir"),
    ("PGSSLKEY", "sslkey"),
    ("PGSSLMAXPROTOCOLVERSION", "ssl_max_protocol_version"),
    ("PGSSLMINPROTOCOLVERSION", "ssl_min_protocol_version"),
    ("PGSSLMODE", "sslmode"),
    ("PGSSLNEGOTIATION", "sslnegotiation"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGSSLSNI", "sslsni"),
    ("PGTARGETSESSIONATTRS", "target_session_attrs"),
    ("PGUSER", "user"),
];

pub fn is_postgres_url(text: &str) -> bool {
    SCHEMES.iter().any(|scheme| text.starts_with(scheme))
}

/// Each option is taken once, so that any left at the end is one that nothing honours.
pub struct Options {
    values: BTreeMap<String, Vec<u8>>,
    /// The variable behind each option that the URL did not give.
    variables: BTreeMap<&'static str, &'static str>,
}

impl Options {
    pub fn new(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self, String> {
        let mut options = Self { values: parse(url)?, variables: BTreeMap::new() };
        for (name, option) in VARIABLES {
            if !options.values.contains_key(option)
                && let Some(value) = variable(name)
            {
                options.values.insert(option.into(), value.into());
                options.variables.insert(option, name);
            }
        }
        options.values.retain(|_, value| !value.is_empty());
        Ok(options)
    }

    pub fn is_in_url(&self, option: &str) -> bool {
        self.values.contains_key(option) && !self.variables.contains_key(option)
    }

    pub fn bytes(&mut self, option: &str) -> Option<Vec<u8>> {
        self.values.remove(option)
    }

    pub fn text(&mut self, option: &str) -> Option<String> {
        self.bytes(option).map(|bytes| String::from_utf8_lossy(&bytes).into())
    }

    /// One for each host. Any of them may be empty.
    pub fn list(&mut self, option: &str) -> Vec<String> {
        self.text(option).iter().flat_map(|list| list.split(',')).map(Into::into).collect()
    }

    pub fn number<T: FromStr>(&mut self, option: &str) -> Result<Option<T>, String> {
        let number = self.text(option).map(|text| text.trim().parse()).transpose();
        number.map_err(|_| format!("{} takes a whole number", self.name(option)))
    }

    /// The first of `choices` is the default.
    pub fn choice<T: Copy>(&mut self, option: &str, choices: &[(&str, T)]) -> Result<T, String> {
        let given = self.text(option);
        let chosen =
            choices.iter().find(|(word, _)| given.as_ref().is_none_or(|given| given == word));
        chosen.map(|&(_, value)| value).ok_or_else(|| {
            let words = Vec::from_iter(choices.iter().map(|(word, _)| *word));
            format!("{} takes only {}", self.name(option), words.join(", "))
        })
    }

    /// For an option that changes nothing, if it is one of `words`.
    pub fn allow(&mut self, option: &str, words: &[&str]) -> Result<(), String> {
        self.choice(option, &Vec::from_iter(words.iter().map(|&word| (word, ()))))
    }

    pub fn set_default(&mut self, option: &str, value: &str) {
        self.values.entry(option.into()).or_insert_with(|| value.into());
    }

    pub fn finish(self) -> Result<(), String> {
        self.values.keys().next().map_or(Ok(()), |option| {
            Err(format!("Snakepit cannot honour the option {}; leave it out", self.name(option)))
        })
    }

    fn name(&self, option: &str) -> String {
        self.variables.get(option).map_or(option.into(), |name| format!("{option} (from {name})"))
    }
}

fn parse(url: &str) -> Result<BTreeMap<String, Vec<u8>>, String> {
    let rest = SCHEMES.iter().find_map(|scheme| url.strip_prefix(scheme));
    let rest = rest.ok_or("it must start with postgres://")?;
    // libpq takes no / in a password, but only with a ? too would that be ambiguous.
    let (credentials, rest) = match rest.split_once('@') {
        Some((before, after)) if !(before.contains('/') && before.contains('?')) => (before, after),
        _ => ("", rest),
    };
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    if rest.contains('@') {
        return Err(ESCAPE.into());
    }
    let (places, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = places.split(',').map(host_and_port).unzip();
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let parts = [
        ("user", user),
        ("password", password),
        ("host", &hosts),
        ("port", &ports),
        ("dbname", database),
    ];
    let mut pairs = Vec::from_iter(parts.into_iter().filter(|(_, value)| !value.is_empty()));
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let is_word = |name: &str| name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        pairs.push(match pair.split_once('=').filter(|(name, _)| is_word(name)) {
            Some(("ssl", "true")) => ("sslmode", "require"),
            Some(pair) => pair,
            None => return Err(format!("each option after the ? must be NAME=VALUE; {ESCAPE}")),
        });
    }
    Ok(pairs
        .into_iter()
        .map(|(name, value)| (name.into(), percent_decode_str(value).collect()))
        .collect())
}

fn host_and_port(place: &str) -> (&str, &str) {
    match place.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((address, rest)) => (address, rest.strip_prefix(':').unwrap_or(rest)),
        None => place.split_once(':').unwrap_or((place, "")),
    }
}
