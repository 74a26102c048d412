//! The URL, the variables and the certificates, beside the real psql.

use std::fs;
use std::path::Path;

use tokio::net::TcpListener;
use tokio::process::Command;

use self::Outcome::{Plain, Refused, Tls};
use crate::postgres::{PASSWORD, Postgres, programs};
use crate::support::Process;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Outcome {
    Tls,
    Plain,
    /// With these words in Snakepit's reason.
    Refused(&'static str),
}

/// Made as PostgreSQL's manual makes them, so a server's has a common name and no extension.
const CERTIFICATES: &str = r"
    ask() { openssl req -new -nodes -newkey ${3:-ec -pkeyopt ec_paramgen_curve:P-256} -out $1.csr -keyout $1.key -subj /CN=$2; }
    sign() { openssl x509 -req -in $1.csr -days ${3:-9} -CA $2.crt -CAkey $2.key -CAcreateserial -out $1.crt $4; }
    printf 'basicConstraints=critical,CA:true' >ca.ext
    for root in root stranger; do
        ask $root root.test && openssl x509 -req -in $root.csr -days 9 -extfile ca.ext -signkey $root.key -out $root.crt
    done
    ask middle middle.test && sign middle root 9 '-extfile ca.ext'
    ask server db.test rsa:2048 && sign server root
    ask chained '*.pool.test' && sign chained middle && cat middle.crt >>chained.crt
    ask forged db.test && sign forged server && cat server.crt >>forged.crt
    ask expired db.test && sign expired root -1
    printf 'basicConstraints=CA:false' >leaf.ext
    ask extended db.test && sign extended root 9 '-extfile leaf.ext'
    printf 'subjectAltName=DNS:other.test' >named.ext
    ask named db.test && sign named root 9 '-extfile named.ext'
    ask holder holder && sign holder root
    chmod 600 *.key";
const ACCESS: &str = "
    local all all trust
    hostssl all holder all cert
    hostssl all secure all scram-sha-256
    hostnossl all plain all scram-sha-256
    host all snakepit all scram-sha-256";
const HOSTS: &str = "127.0.0.1 db.test one.pool.test\n127.0.0.2 twice.test\n127.0.0.1 twice.test\n";

/// What follows `postgres://`, then variables, and what both programs must do. In each, LOGIN is
/// a user and their password, and PORT the database's.
type Case = (&'static str, &'static str, Outcome);

const CASES: &[Case] = &[
    ("LOGIN@db.test:PORT/postgres", "", Tls),
    ("LOGIN@db.test:PORT/postgres?sslmode=disable", "", Plain),
    ("LOGIN@db.test:PORT/postgres?sslmode=allow", "", Plain),
    ("secure:PASS@db.test:PORT/postgres?sslmode=allow", "", Tls),
    ("secure:PASS@db.test:PORT/postgres?sslmode=disable", "", Refused("pg_hba")),
    ("plain:PASS@db.test:PORT/postgres?sslmode=prefer", "", Plain),
    ("plain:PASS@db.test:PORT/postgres?sslmode=require", "", Refused("pg_hba")),
    ("LOGIN@db.test:PORT/postgres?sslmode=require&channel_binding=require", "", Tls),
    ("LOGIN@db.test:PORT/postgres?sslmode=require&ssl_max_protocol_version=TLSv1.2", "", Tls),
    ("LOGIN@db.test:PORT/postgres?sslmode=verify-full&sslrootcert=root.crt", "", Tls),
    ("LOGIN@127.0.0.1:PORT/postgres?sslmode=verify-ca&sslrootcert=root.crt", "", Tls),
    (
        "LOGIN@127.0.0.1:PORT/postgres?sslmode=verify-full&sslrootcert=root.crt",
        "",
        Refused("certificate"),
    ),
    (
        "LOGIN@db.test:PORT/postgres?sslmode=require&sslrootcert=stranger.crt",
        "",
        Refused("certificate"),
    ),
    ("LOGIN@db.test:PORT/postgres?sslmode=prefer&sslrootcert=stranger.crt", "", Plain),
    ("LOGIN@db.test:PORT/postgres", "PGSSLMODE=verify-full", Refused("certificate")),
    (
        "LOGIN@db.test:PORT/postgres",
        "PGSSLMODE=verify-full PGSSLROOTCERT=stranger.crt",
        Refused("certificate"),
    ),
    ("LOGIN@db.test:PORT/postgres", "PGSSLMODE=verify-full PGSSLROOTCERT=root.crt", Tls),
    ("LOGIN@db.test:PORT/postgres?sslmode=verify-full", "HOME=home", Tls),
    ("LOGIN@db.test:PORT/postgres?sslmode=disable", "PGSSLMODE=verify-full", Plain),
    ("LOGIN@db.test:PORT/postgres", "PGPASSWORD=wrong PGPORT=1 PGUSER=nobody", Tls),
    ("snakepit@db.test:PORT/postgres", "PGPASSWORD=PASS", Tls),
    ("snakepit@db.test:PORT/postgres", "PGPASSFILE=passwords", Tls),
    ("snakepit@db.test:PORT/postgres", "", Refused("password")),
    ("", "PGHOST=db.test PGPORT=PORT PGUSER=snakepit PGPASSWORD=PASS PGDATABASE=postgres", Tls),
    ("LOGIN@db.test/postgres?port=PORT", "", Tls),
    ("LOGIN@/postgres?host=127.0.0.3,db.test&port=PORT", "", Tls),
    ("LOGIN@/postgres?hostaddr=127.0.0.1&port=PORT&sslmode=require", "", Tls),
    (
        "LOGIN@db.test:PORT/postgres?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert=root.crt",
        "",
        Tls,
    ),
    ("LOGIN@/postgres?host=SOCKET&port=PORT&sslmode=require", "", Plain),
    ("LOGIN@twice.test:PORT/postgres?connect_timeout=2", "", Tls),
    (
        "LOGIN@db.test:PORT/postgres?gssencmode=disable&keepalives_count=3&target_session_attrs=primary",
        "",
        Tls,
    ),
    ("holder@db.test:PORT/postgres?sslcert=holder.crt&sslkey=holder.key", "", Tls),
    ("holder@db.test:PORT/postgres", "PGSSLCERT=holder.crt PGSSLKEY=holder.key", Tls),
    ("holder@db.test:PORT/postgres", "", Refused("certificate")),
    ("holder@db.test:PORT/postgres?sslcert=holder.crt&sslkey=root.key", "", Refused("not the key")),
    ("LOGIN@db.test:PORT/postgres?gssencmode=require", "", Refused("gssencmode")),
    (
        "LOGIN@db.test:PORT/postgres?target_session_attrs=standby",
        "",
        Refused("target_session_attrs"),
    ),
    ("LOGIN@db.test:PORT/postgres", "PGSERVICE=games", Refused("service (from PGSERVICE)")),
    ("LOGIN@db.test:PORT/postgres?colour=red", "", Refused("colour")),
];

const VERIFIED: &str = "LOGIN@db.test:PORT/postgres?sslmode=verify-full&sslrootcert=root.crt";
/// With the certificate that the database shows.
const OTHER_CERTIFICATES: &[(&str, Case)] = &[
    (
        "chained",
        ("LOGIN@one.pool.test:PORT/postgres?sslmode=verify-full&sslrootcert=root.crt", "", Tls),
    ),
    ("chained", (VERIFIED, "", Refused("certificate"))),
    ("extended", (VERIFIED, "", Tls)),
    ("named", (VERIFIED, "", Refused("certificate"))),
    ("forged", (VERIFIED, "", Refused("certificate"))),
    ("expired", (VERIFIED, "", Refused("certificate"))),
    ("expired", ("LOGIN@db.test:PORT/postgres?sslmode=require", "", Tls)),
];

async fn serve_certificate(database: &mut Postgres, folder: &Path, name: &str) {
    for (from, to) in [(format!("{name}.crt"), "server.crt"), (format!("{name}.key"), "server.key")]
    {
        database.file(&format!("data/{to}"), &fs::read_to_string(folder.join(from)).unwrap());
    }
    database.crash();
    database.start().await;
}

async fn check(database: &Postgres, folder: &Path, (url, variables, expected): Case) {
    let fill = |text: &str| {
        let text =
            text.replace("LOGIN", "snakepit:PASS").replace("SOCKET", database.socket_folder());
        // Not where they are part of a variable's name.
        [":", "="].iter().fold(text, |text, sign| {
            let text = text.replace(&format!("{sign}PASS"), &format!("{sign}{PASSWORD}"));
            text.replace(&format!("{sign}PORT"), &format!("{sign}{}", database.port))
        })
    };
    let (url, variables, name) =
        (format!("postgres://{}", fill(url)), fill(variables), uuid::Uuid::new_v4());
    let usual =
        format!("HOME=none LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_HOSTS=hosts PGAPPNAME={name}");
    let variables =
        || usual.split(' ').chain(variables.split(' ')).filter_map(|it| it.split_once('='));
    let encrypted = format!(
        "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = '{name}'"
    );
    let wanted = match expected {
        Tls => "t",
        Plain => "f",
        Refused(_) => "",
    };

    let mut psql = Command::new(programs().join("psql"));
    let psql = psql.env_clear().envs(variables()).current_dir(folder);
    let psql = psql.args(["-XAtw", "-c", &encrypted, &url]).output().await.unwrap();
    assert_eq!(String::from_utf8_lossy(&psql.stdout).trim(), wanted, "psql, {url}: {psql:?}");

    let flags = ["--listen", "127.0.0.1:0", "--store", &url];
    let started =
        Process::try_start(|it| it.envs(variables()).current_dir(folder).args(flags)).await;
    match (started, expected) {
        (Err(said), Refused(cause)) => {
            assert!(said.contains(cause) && !said.contains(PASSWORD), "{url}: {said}")
        }
        (Err(said), _) => panic!("{url}: {said}"),
        (Ok(_server), _) => assert_eq!(database.sql(&encrypted).await, wanted, "{url}"),
    }
}

#[tokio::test]
async fn snakepit_connects_where_psql_does_and_as_securely() {
    let (mut database, folder) = (Postgres::new().await, tempfile::tempdir().unwrap());
    let folder = folder.path();
    let files = format!(
        "{CERTIFICATES}\nprintf '{HOSTS}' >hosts; mkdir -p home/.postgresql; cp root.crt home/.postgresql
        echo 'db.test:*:postgres:snakepit:{PASSWORD}' >passwords; chmod 600 passwords"
    );
    let made = Command::new("sh").args(["-ec", &files]).current_dir(folder).output().await.unwrap();
    assert!(made.status.success(), "{made:?}");
    for role in ["secure", "plain", "holder"] {
        database.sql(&format!("CREATE ROLE {role} SUPERUSER LOGIN PASSWORD '{PASSWORD}'")).await;
    }
    database.file("data/pg_hba.conf", ACCESS);
    let root = database.file("root.crt", &fs::read_to_string(folder.join("root.crt")).unwrap());
    database.set(&[("ssl", "on"), ("ssl_ca_file", &root)]).await;
    serve_certificate(&mut database, folder, "server").await;
    let _silent = TcpListener::bind(("127.0.0.2", database.port)).await.unwrap();

    for &case in CASES {
        check(&database, folder, case).await;
    }
    for &(certificate, case) in OTHER_CERTIFICATES {
        serve_certificate(&mut database, folder, certificate).await;
        check(&database, folder, case).await;
    }
}
