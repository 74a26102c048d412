//! The hosts at which the database may be.

use std::fmt;
use std::net::IpAddr;

use tokio_postgres::{Config, config};

pub const DEFAULT_PORT: u16 = 5432;

pub struct Host {
    /// A name, an address or a socket's folder.
    pub name: String,
    /// Set if the name is not to be looked up.
    pub address: Option<IpAddr>,
    pub port: u16,
}

impl Host {
    pub fn is_socket(&self) -> bool {
        cfg!(unix) && self.address.is_none() && self.name.starts_with('/')
    }

    /// A Unix socket has no address, and gives one `None`.
    pub async fn addresses(&self) -> std::io::Result<Vec<Option<IpAddr>>> {
        if self.address.is_some() || self.is_socket() {
            return Ok(vec![self.address]);
        }
        let found = tokio::net::lookup_host((self.name.as_str(), self.port)).await?;
        Ok(found.map(|socket| Some(socket.ip())).collect())
    }

    pub fn all(config: &Config) -> Result<Vec<Self>, String> {
        let (names, addresses, ports) =
            (config.get_hosts(), config.get_hostaddrs(), config.get_ports());
        let host = |(n, name): (usize, &config::Host)| Self {
            name: match name {
                config::Host::Tcp(name) => name.clone(),
                #[cfg(unix)]
                config::Host::Unix(folder) => folder.to_string_lossy().into(),
            },
            address: addresses.get(n).copied(),
            port: ports.get(n).or(ports.first()).copied().unwrap_or(DEFAULT_PORT),
        };
        let hosts = Vec::from_iter(names.iter().enumerate().map(host));
        if hosts.is_empty() || hosts.iter().any(|host| host.name.is_empty()) {
            Err("it names no host; write postgres://USER:PASSWORD@HOST:PORT/DATABASE".into())
        } else if ![0, hosts.len()].contains(&addresses.len()) {
            Err("hostaddr must list an address for each host".into())
        } else if ![0, 1, hosts.len()].contains(&ports.len()) {
            Err("write each port after its host, as HOST:PORT".into())
        } else {
            Ok(hosts)
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name.escape_debug(), self.port)
    }
}
