//! What the options ask for: where to connect, as whom, and how.

use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, SslNegotiation, TargetSessionAttrs};

use super::host::Host;
use super::options::Options;
use super::passwords::Passwords;
use super::security::Security;

/// For each address, from dialling to being logged in.
const CONNECT_WITHIN: Duration = Duration::from_secs(2);

pub struct Settings {
    pub hosts: Vec<Host>,
    /// All that is the same for every host and attempt.
    pub config: Config,
    pub passwords: Passwords,
    pub security: Security,
    pub within: Duration,
    pub shuffles: bool,
}

impl Settings {
    pub fn new(mut options: Options) -> Result<Self, String> {
        let (hosts, config) = (Host::all(&mut options)?, config(&mut options)?);
        let (passwords, security) = (Passwords::new(&mut options), Security::new(&mut options)?);
        let within =
            positive(&mut options, "connect_timeout")?.map_or(CONNECT_WITHIN, Duration::from_secs);
        let shuffles =
            options.choice("load_balance_hosts", &[("disable", false), ("random", true)])?;
        options.allow("gssencmode", &["disable", "prefer"])?;
        options.allow("client_encoding", &["UTF8", "utf8", "UTF-8", "utf-8", "auto"])?;
        // Whichever is asked for, only a host that takes writes is of use.
        options.allow("target_session_attrs", &["any", "read-write", "primary"])?;
        options.finish()?;
        Ok(Self { hosts, config, passwords, security, within, shuffles })
    }
}

fn config(options: &mut Options) -> Result<Config, String> {
    let mut config = Config::new();
    let user = options.text("user").or_else(|| whoami::username().ok());
    let user = user.ok_or("it names no user; write postgres://USER:PASSWORD@HOST/DATABASE")?;
    let application =
        options.text("application_name").or(options.text("fallback_application_name"));
    let bindings = [
        ("prefer", ChannelBinding::Prefer),
        ("disable", ChannelBinding::Disable),
        ("require", ChannelBinding::Require),
    ];
    let negotiations = [("postgres", SslNegotiation::Postgres), ("direct", SslNegotiation::Direct)];
    config
        .dbname(options.text("dbname").unwrap_or(user.clone()))
        .user(user)
        .application_name(application.unwrap_or("snakepit".into()))
        .target_session_attrs(TargetSessionAttrs::ReadWrite)
        .channel_binding(options.choice("channel_binding", &bindings)?)
        .ssl_negotiation(options.choice("sslnegotiation", &negotiations)?)
        .keepalives(options.number::<i64>("keepalives")? != Some(0));
    if let Some(flags) = options.text("options") {
        config.options(flags);
    }
    if let Some(seconds) = positive(options, "keepalives_idle")? {
        config.keepalives_idle(Duration::from_secs(seconds));
    }
    if let Some(seconds) = positive(options, "keepalives_interval")? {
        config.keepalives_interval(Duration::from_secs(seconds));
    }
    if let Some(count) =
        positive(options, "keepalives_count")?.or(positive(options, "keepalives_retries")?)
    {
        config.keepalives_retries(count.try_into().unwrap_or(u32::MAX));
    }
    if let Some(millis) = positive(options, "tcp_user_timeout")? {
        config.tcp_user_timeout(Duration::from_millis(millis));
    }
    Ok(config)
}

/// Zero or less asks for the default.
fn positive(options: &mut Options, option: &str) -> Result<Option<u64>, String> {
    Ok(options.number::<i32>(option)?.and_then(|it| it.try_into().ok()).filter(|&it| it > 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(url: &str) -> Result<Settings, String> {
        Settings::new(Options::new(url, |name| (name == "PGPORT").then(|| "7".into()))?)
    }

    #[test]
    fn hosts_are_listed_as_libpq_lists_them() {
        for (rest, places) in [
            ("one", "one:7"),
            ("one:1/games?port=2", "one:2"),
            ("one,[::1]:6000/games", "one:5432 ::1:6000"),
            ("/games?host=one,two&port=3", "one:3 two:3"),
            ("%2Frun/games", "/run:7"),
            ("/games?hostaddr=192.0.2.1", "192.0.2.1:7"),
        ] {
            let Settings { hosts, config, .. } =
                settings(&format!("postgresql://ada:p%40ss/,:word@{rest}")).unwrap();
            let listed = Vec::from_iter(hosts.iter().map(|it| format!("{}:{}", it.name, it.port)));
            assert_eq!((listed.join(" "), config.get_user()), (places.into(), Some("ada")));
            assert_eq!(config.get_target_session_attrs(), TargetSessionAttrs::ReadWrite);
        }
    }

    #[test]
    fn a_password_may_hold_what_is_not_ambiguous() {
        for (url, password) in [
            ("postgres://ada:p%40ss/,:word@host/games", &b"p@ss/,:word"[..]),
            ("postgres://ada:a?b%FF@host/games", b"a?b\xff"),
            ("postgres://ada@host/games?password=a@b", b"a@b"),
            ("postgres://host/games?user=ada&password=a@b", b"a@b"),
        ] {
            let Settings { hosts, config, passwords, .. } = settings(url).unwrap();
            assert_eq!(passwords.at(&hosts[0], &config).unwrap().unwrap(), password);
        }
    }

    #[test]
    fn a_bad_url_is_refused_with_its_cause_and_without_its_password() {
        for (url, cause) in [
            ("postgres://ada:hunter@2@host/games", "%40"),
            ("postgres://ada:x/y?hunter@host/games", "%3F"),
            ("postgres://ada:hunter/games", "port"),
            ("postgres://ada:hunter@a,b/games?port=1,2,3", "one for each host"),
            ("postgres://ada:hunter@host/games?sslmode=yes", "sslmode takes"),
            (
                "postgres://ada:hunter@host/games?sslmode=verify-ca&sslrootcert=system",
                "verify-full",
            ),
            ("postgres://ada:hunter@host/games?sslrootcert=missing.pem", "missing.pem"),
            ("postgres://ada:hunter@host/games?colour=red", "colour"),
            ("mysql://ada:hunter@host/games", "postgres://"),
        ] {
            let refusal = settings(url).err().unwrap();
            assert!(refusal.contains(cause) && !refusal.contains("hunter"), "{url}: {refusal}");
        }
    }
}
