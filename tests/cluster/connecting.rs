//! The URL, the variables and the certificates: where a server connects, and how securely.

use std::fs;

use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::process::Command;

use self::Outcome::{Plain, Refused, Tls};
use crate::postgres::{PASSWORD, Postgres};
use crate::support::{Process, eventually};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Outcome {
    Tls,
    Plain,
    /// With these words in the reason.
    Refused(&'static str),
}

/// `issue NAME ISSUER EXTENSIONS DAYS KEY`. One with no extensions is of X.509 version 1, where
/// OpenSSL still makes those.
const CERTIFICATES: &str = r#"
    issue() {
        openssl req -new -nodes -newkey ${5:-$CURVE-256} -out $1.csr -keyout $1.key -subj /CN=$1
        printf "$3" >$1.ext
        [ $1 = $2 ] && by="-signkey $1.key" || by="-CA $2.crt -CAkey $2.key -CAcreateserial"
        openssl x509 -req -in $1.csr -days ${4:-9} $by ${3:+-extfile $1.ext} -out $1.crt
    }
    list() { openssl ca -config ca.cnf -cert $1.crt -keyfile $1.key $2; }
    CURVE='ec -pkeyopt ec_paramgen_curve:P' CA='basicConstraints=critical,CA:true\n' DB=subjectAltName=DNS:db.test
    issue root root $CA; issue stranger stranger $CA; issue lapsed lapsed $CA -1
    issue narrow narrow "${CA}nameConstraints=critical,permitted;DNS:other.test"
    issue clients clients ${CA}extendedKeyUsage=clientAuth
    issue middle root $CA; issue desk root ${CA}extendedKeyUsage=clientAuth
    issue server root $DB 9 rsa:2048
    for issuer in lapsed narrow clients middle desk server; do
        issue under-$issuer $issuer $DB && cat $issuer.crt >>under-$issuer.crt
    done
    issue expired root $DB -1; issue p521 root $DB 9 "$CURVE-521"
    issue own-ca own-ca $CA$DB; issue own-expired own-expired $DB -1
    issue own-other own-other subjectAltName=DNS:other.test
    issue db.test root basicConstraints=CA:false; issue old root; issue holder root
    cat root.crt lapsed.crt clients.crt >bundle.crt

    printf '[ca]\ndefault_ca=it\n[it]\ndatabase=index\ncrlnumber=number\ndefault_md=sha256\ndefault_crl_days=9' >ca.cnf
    touch index; echo 01 >number
    list root '-gencrl -out empty.crl'; list stranger '-gencrl -out stranger.crl'
    list root '-gencrl -crl_lastupdate 20200101000000Z -crl_nextupdate 20200102000000Z -out stale.crl'
    list root '-revoke server.crt'; list root '-gencrl -out root.crl'
    mkdir -p home/.postgresql revoking/.postgresql
    cp root.crt home/.postgresql; cp root.crt root.crl revoking/.postgresql"#;
const ACCESS: &str = "
    local all all trust
    hostssl all holder all cert
    hostssl all secure all scram-sha-256
    hostnossl all plain all scram-sha-256
    host all snakepit all scram-sha-256";
const HOSTS: &str = "127.0.0.1 db.test\n127.0.0.2 twice.test\n127.0.0.1 twice.test\n";

/// What follows `postgres://`, then variables, and what the server must do. In each, LOGIN is a
/// user and their password, PORT the database's, and DB all three with its name, db.test.
type Case = (&'static str, &'static str, Outcome);

const URLS: &[Case] = &[
    ("DB", "", Tls),
    ("DB?sslmode=disable", "", Plain),
    ("DB?sslmode=allow", "", Refused("sslmode takes only")),
    ("secure:PASS@db.test:PORT/postgres?sslmode=disable", "", Refused("pg_hba")),
    ("plain:PASS@db.test:PORT/postgres", "", Refused("pg_hba")),
    ("plain:PASS@db.test:PORT/postgres?sslmode=disable", "", Plain),
    ("DB?sslmode=require&channel_binding=require", "", Tls),
    ("DB?sslnegotiation=direct", "", Refused("sslnegotiation=direct")),
    ("DB", "PGSSLNEGOTIATION=direct", Refused("sslnegotiation=direct")),
    ("DB?sslmode=disable", "PGSSLMODE=verify-full", Plain),
    ("DB", "PGPASSWORD=wrong PGPORT=1 PGUSER=nobody PGHOST=nowhere PGDATABASE=none", Tls),
    ("snakepit@db.test:PORT/postgres", "PGPASSFILE=passwords", Tls),
    ("snakepit@db.test:PORT/postgres", "", Refused("password")),
    ("db.test:PORT", "PGUSER=snakepit PGPASSWORD=PASS PGDATABASE=postgres", Tls),
    ("LOGIN@/postgres", "PGHOST=db.test PGPORT=PORT", Tls),
    ("LOGIN@/postgres", "", Refused("no host")),
    ("LOGIN@db.test/postgres", "PGPORT=PORT", Refused("PGPORT")),
    ("LOGIN@127.0.0.3:PORT,db.test:PORT/postgres?load_balance_hosts=random", "", Tls),
    ("LOGIN@/postgres?host=SOCKET&port=PORT&sslmode=require", "", Plain),
    ("LOGIN@twice.test:PORT/postgres?connect_timeout=2", "", Tls),
    ("holder@db.test:PORT/postgres?sslcert=holder.crt&sslkey=holder.key", "", Tls),
    ("holder@db.test:PORT/postgres", "PGSSLCERT=holder.crt PGSSLKEY=holder.key", Tls),
    ("holder@db.test:PORT/postgres", "", Refused("certificate")),
    ("holder@db.test:PORT/postgres?sslcert=holder.crt&sslkey=root.key", "", Refused("not the key")),
    ("DB?gssencmode=require", "", Refused("gssencmode")),
    ("DB", "PGGSSENCMODE=require", Refused("PGGSSENCMODE")),
    ("DB?target_session_attrs=read-only", "", Refused("target_session_attrs")),
    ("DB", "PGSERVICE=games", Refused("PGSERVICE")),
];

const UNKNOWN: Outcome = Refused("UnknownIssuer");
const UNFIT: Outcome = Refused("in date and may sign for servers");
const ADVISED: Outcome = Refused("openssl req");
const MISNAMED: Outcome = Refused("not valid for name");
/// By the certificate that the database shows. With `sslrootcert` alone the mode is `verify-full`.
const VERDICTS: &[(&str, &[Case])] = &[
    (
        "server",
        &[
            ("DB?sslmode=verify-full&sslrootcert=root.crt&hostaddr=127.0.0.1", "", Tls),
            ("DB", "PGSSLMODE=verify-full PGSSLROOTCERT=root.crt", Tls),
            ("DB?sslmode=verify-full", "HOME=home", Tls),
            ("DB?sslmode=verify-full", "SSL_CERT_FILE=root.crt", Tls),
            ("DB", "PGSSLMODE=verify-full", UNKNOWN),
            ("DB?sslmode=verify-ca&sslrootcert=system", "", Refused("verify-full")),
            ("LOGIN@127.0.0.1:PORT/postgres?sslrootcert=root.crt", "", MISNAMED),
            ("LOGIN@127.0.0.1:PORT/postgres?sslrootcert=root.crt&sslmode=verify-ca", "", Tls),
            ("LOGIN@127.0.0.1:PORT/postgres?sslrootcert=root.crt&sslmode=prefer", "", Tls),
            ("DB?sslrootcert=stranger.crt", "", UNKNOWN),
            ("DB?sslrootcert=stranger.crt&sslmode=require", "", UNKNOWN),
            ("DB?sslrootcert=stranger.crt&sslmode=prefer", "", UNKNOWN),
            ("DB?sslrootcert=missing.crt&sslmode=prefer", "", Refused("missing.crt")),
            ("DB?sslmode=verify-full", "HOME=revoking", Refused("Revoked")),
            (
                "LOGIN@127.0.0.1:PORT/postgres?sslmode=verify-ca",
                "HOME=revoking",
                Refused("Revoked"),
            ),
            ("DB?sslrootcert=root.crt", "PGSSLCRL=root.crl", Refused("Revoked")),
            ("DB?sslrootcert=bundle.crt&sslcrl=empty.crl", "", Tls),
            ("DB?sslrootcert=root.crt&sslcrl=stale.crl", "", Refused("-gencrl")),
            ("DB?sslrootcert=root.crt&sslcrl=stranger.crl", "", Refused("-gencrl")),
            ("DB?sslrootcert=root.crt&sslcrl=root.crt", "", Refused("no revocation list")),
            ("DB?sslcrl=root.crl", "", Refused("sslrootcert")),
        ],
    ),
    ("under-middle", &[("DB?sslrootcert=root.crt", "", Tls)]),
    ("under-server", &[("DB?sslrootcert=root.crt", "", ADVISED)]),
    ("under-desk", &[("DB?sslrootcert=root.crt", "", Refused("extended key usage"))]),
    (
        "under-narrow",
        &[
            ("DB?sslrootcert=narrow.crt", "", Refused("NameConstraint")),
            ("DB?sslrootcert=narrow.crt&sslmode=verify-ca", "", Refused("NameConstraint")),
        ],
    ),
    (
        "under-clients",
        &[("DB?sslrootcert=clients.crt", "", UNFIT), ("DB?sslrootcert=bundle.crt", "", ADVISED)],
    ),
    (
        "under-lapsed",
        &[("DB?sslrootcert=lapsed.crt", "", UNFIT), ("DB?sslrootcert=bundle.crt", "", ADVISED)],
    ),
    (
        "expired",
        &[
            ("DB?sslrootcert=root.crt&sslmode=verify-ca", "", ADVISED),
            ("DB?sslmode=require", "", Tls),
        ],
    ),
    ("own-expired", &[("DB?sslrootcert=own-expired.crt", "", UNFIT)]),
    ("own-other", &[("DB?sslrootcert=own-other.crt", "", MISNAMED)]),
    (
        "db.test",
        &[
            ("DB?sslrootcert=root.crt", "", ADVISED),
            ("DB?sslrootcert=root.crt&sslmode=verify-ca", "", Tls),
        ],
    ),
    ("old", &[("DB", "", Tls), ("DB?sslrootcert=root.crt", "", ADVISED)]),
    ("p521", &[("DB", "", Refused("P-384"))]),
];

/// A database with TLS, and a folder of certificates in which servers start.
struct Site {
    database: Postgres,
    folder: TempDir,
}

impl Site {
    async fn new() -> Self {
        let site = Self { database: Postgres::new().await, folder: tempfile::tempdir().unwrap() };
        site.run(CERTIFICATES).await;
        site.run(&format!(
            "printf '{HOSTS}' >hosts; echo db.test:*:postgres:snakepit:{PASSWORD} >passwords"
        ))
        .await;
        for role in ["secure", "plain", "holder"] {
            let create = format!("CREATE ROLE {role} SUPERUSER LOGIN PASSWORD '{PASSWORD}'");
            site.database.sql(&create).await;
        }
        site.database.file("data/pg_hba.conf", ACCESS);
        let root = site.give("root.crt", "root.crt");
        site.database.set(&[("ssl_ca_file", &root)]).await;
        site
    }

    async fn run(&self, script: &str) {
        let made =
            Command::new("sh").args(["-efc", script]).current_dir(&self.folder).output().await;
        assert!(made.as_ref().unwrap().status.success(), "{made:?}");
    }

    fn give(&self, from: &str, to: &str) -> String {
        self.database.file(to, &fs::read_to_string(self.folder.path().join(from)).unwrap())
    }

    async fn show(&self, certificate: &str) {
        self.give(&format!("{certificate}.crt"), "data/server.crt");
        self.give(&format!("{certificate}.key"), "data/server.key");
        let before = self.database.sql("SELECT now()").await;
        self.database.set(&[("ssl", "on")]).await;
        let is_loaded = format!("SELECT pg_conf_load_time() > '{before}'");
        eventually("the certificate is loaded", || async {
            (self.database.sql(&is_loaded).await == "t").then_some(())
        })
        .await;
    }

    /// Gives the reason for a refusal.
    async fn check(&self, case @ (url, variables, expected): Case) -> String {
        let Self { database, folder } = self;
        let fill = |text: &str| {
            let text = text.replace("DB", "LOGIN@db.test:PORT/postgres");
            let text =
                text.replace("LOGIN", "snakepit:PASS").replace("SOCKET", database.socket_folder());
            // Not where they are part of a variable's name.
            [":", "="].iter().fold(text, |text, sign| {
                let text = text.replace(&format!("{sign}PASS"), &format!("{sign}{PASSWORD}"));
                text.replace(&format!("{sign}PORT"), &format!("{sign}{}", database.port))
            })
        };
        let (url, name) = (format!("postgres://{}", fill(url)), uuid::Uuid::new_v4());
        let variables = format!(
            "HOME=none LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_HOSTS=hosts PGAPPNAME={name} {}",
            fill(variables)
        );
        let variables = variables.split(' ').filter_map(|it| it.split_once('='));
        let flags = ["--listen", "127.0.0.1:0", "--store", &url];
        let started =
            Process::try_start(|it| it.envs(variables).current_dir(folder).args(flags)).await;
        let encrypted = format!(
            "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = '{name}'"
        );
        match (&started, expected, &*database.sql(&encrypted).await) {
            (Ok(_), Tls, "t") | (Ok(_), Plain, "f") => String::new(),
            (Err(said), Refused(cause), _) if said.contains(cause) && !said.contains(PASSWORD) => {
                said.clone()
            }
            (_, _, encrypted) => {
                panic!("{case:?}: TLS {encrypted:?}, {:?}", started.as_ref().err())
            }
        }
    }
}

#[tokio::test]
async fn a_server_connects_as_its_url_and_variables_ask_or_says_why_not() {
    let site = Site::new().await;
    site.show("server").await;
    let _silent = TcpListener::bind(("127.0.0.2", site.database.port)).await.unwrap();
    for &case in URLS {
        site.check(case).await;
    }
}

#[tokio::test]
async fn the_databases_certificate_is_checked_as_sslmode_asks_and_a_bad_one_never_means_plaintext()
{
    let site = Site::new().await;
    for &(certificate, cases) in VERDICTS {
        site.show(certificate).await;
        for &case in cases {
            site.check(case).await;
        }
    }
    site.database.set(&[("ssl_max_protocol_version", "TLSv1.2")]).await;
    for (certificate, outcome) in [("server", Tls), ("old", Tls), ("p521", Refused("P-384"))] {
        site.show(certificate).await;
        site.check(("DB?channel_binding=require", "", outcome)).await;
    }
}

#[tokio::test]
async fn the_command_in_a_refusal_makes_a_certificate_that_passes() {
    let site = Site::new().await;
    for (before, after) in [
        ("DB?sslrootcert=own-ca.crt", "DB?sslrootcert=server.crt"),
        (
            "LOGIN@127.0.0.1:PORT/postgres?sslrootcert=own-ca.crt",
            "LOGIN@127.0.0.1:PORT/postgres?sslrootcert=server.crt",
        ),
    ] {
        site.show("own-ca").await;
        let said = site.check((before, "", ADVISED)).await;
        site.run(&said[said.find("openssl req").unwrap()..]).await;
        site.show("server").await;
        site.check((after, "", Tls)).await;
    }
}
