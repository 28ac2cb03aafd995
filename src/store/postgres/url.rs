//! Reads a database's URL and libpq's variables. What they ask for is either done or refused.
//!
//! sqlx alone would ignore a parameter that it does not know, and a variable that it cannot read. No message here
//! quotes the URL, which may hold a password.

use std::fs::File;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use itertools::Itertools;
use sqlx::postgres::{PgConnectOptions, PgSslMode};

/// One of libpq's parameters: its name, the variable that stands in for it, and the values that can be honoured.
/// Without a list, all can.
struct Parameter(&'static str, Option<&'static str>, &'static [&'static str]);

const PARAMETERS: [Parameter; 23] = [
    Parameter("host", Some("PGHOST"), &[]),
    Parameter("hostaddr", Some("PGHOSTADDR"), &[]),
    Parameter("port", Some("PGPORT"), &[]),
    Parameter("dbname", None, &[]),
    Parameter("user", None, &[]),
    Parameter("password", None, &[]),
    Parameter("application_name", None, &[]),
    Parameter("options", None, &[]),
    Parameter("connect_timeout", Some("PGCONNECT_TIMEOUT"), &[]),
    Parameter("target_session_attrs", Some("PGTARGETSESSIONATTRS"), &["any", "read-write", "primary"]),
    Parameter("sslmode", Some("PGSSLMODE"), &["disable", "allow", "prefer", "require", "verify-ca", "verify-full"]),
    Parameter("sslrootcert", Some("PGSSLROOTCERT"), &[]),
    Parameter("sslcert", Some("PGSSLCERT"), &[]),
    Parameter("sslkey", Some("PGSSLKEY"), &[]),
    Parameter("ssl_min_protocol_version", Some("PGSSLMINPROTOCOLVERSION"), &["TLSv1", "TLSv1.1", "TLSv1.2"]),
    Parameter("sslcertmode", Some("PGSSLCERTMODE"), &["allow"]),
    Parameter("sslnegotiation", Some("PGSSLNEGOTIATION"), &["postgres"]),
    Parameter("channel_binding", Some("PGCHANNELBINDING"), &["disable", "prefer", "require"]),
    Parameter("gssencmode", Some("PGGSSENCMODE"), &["disable", "prefer"]),
    // A replica's own pings do the work of these.
    Parameter("keepalives", None, &[]),
    Parameter("keepalives_idle", None, &[]),
    Parameter("keepalives_interval", None, &[]),
    Parameter("keepalives_count", None, &[]),
];
/// They ask libpq for a check, or for settings, that sqlx lacks.
const UNSUPPORTED_VARIABLES: [&str; 6] =
    ["PGSSLCRL", "PGSSLCRLDIR", "PGREQUIRESSL", "PGREQUIREAUTH", "PGREQUIREPEER", "PGSERVICE"];

/// It has no `Debug`, so that the password is never logged.
#[derive(Clone)]
pub struct DatabaseUrl {
    options: PgConnectOptions,
    /// The file of the only root certificates that may be trusted. Without one, the system's are.
    pub roots: Option<PathBuf>,
    pub(super) connect_timeout: Option<Duration>,
}

/// The parameters of a URL, and behind them the variables.
struct Given(Vec<(String, String)>);

impl Given {
    fn new(query: &str) -> Result<Self, String> {
        let mut given = form_urlencoded::parse(query.as_bytes()).into_owned().collect_vec();
        if !given.iter().all(|(name, _)| PARAMETERS.iter().any(|own| own.0 == name)) {
            return Err(format!("it may have no parameters but {}", PARAMETERS.iter().map(|own| own.0).join(", ")));
        }
        if let Some(name) = UNSUPPORTED_VARIABLES.into_iter().find(|name| variable(name).is_some()) {
            return Err(format!("the variable {name} asks for what this program cannot do. Unset it"));
        }
        // The last of two values counts.
        given.reverse();
        given.extend(PARAMETERS.iter().filter_map(|own| Some((own.0.to_owned(), variable(own.1?)?))));
        let given = Self(given);
        for Parameter(name, _, values) in PARAMETERS {
            if given.get(name).is_some_and(|value| !values.is_empty() && !values.contains(&value)) {
                return Err(format!("{} must be one of {}", source_of(name), values.join(", ")));
            }
        }
        Ok(given)
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    fn parsed<T: std::str::FromStr>(&self, name: &str) -> Result<Option<T>, String> {
        self.get(name).map(str::parse).transpose().map_err(|_| format!("{} cannot be read", source_of(name)))
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
}

/// How a message names a parameter.
fn source_of(name: &str) -> String {
    let variable = PARAMETERS.iter().find(|own| own.0 == name).and_then(|own| own.1);
    variable.map_or_else(|| format!("its {name}"), |variable| format!("its {name}, or {variable},"))
}

impl DatabaseUrl {
    /// The fault is worded to follow "the URL: ".
    pub fn parse(url: &str) -> Result<Self, String> {
        let rest = url.strip_prefix("postgres://").or(url.strip_prefix("postgresql://"));
        let rest = rest.ok_or("it must start with postgres://")?;
        // sqlx would drop all that follows, which may be the sslmode.
        if rest.contains('#') {
            return Err("it has a #. Write that as %23".to_owned());
        }
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let given = Given::new(query)?;
        let host = place.rsplit('@').next().and_then(|own| own.split('/').next());
        if [host, given.get("host"), given.get("hostaddr")].into_iter().flatten().any(|own| own.contains(',')) {
            return Err("it names several hosts. Give one name that follows the primary, such as a provider's \
                writer endpoint or a proxy's"
                .to_owned());
        }
        given.parsed::<u16>("port")?;
        given.parsed::<IpAddr>("hostaddr")?;
        let unreadable = "it cannot be read. Check its port, and percent-encode the password";
        let options: PgConnectOptions = url.parse().map_err(|_| unreadable)?;
        let name = options.get_application_name().unwrap_or("hyperplain").to_owned();
        let (options, roots) = with_tls(options.application_name(&name), &given)?;
        let seconds = given.parsed::<u16>("connect_timeout")?.filter(|seconds| *seconds > 0);
        Ok(Self { options, roots, connect_timeout: seconds.map(|seconds| Duration::from_secs(seconds.into())) })
    }

    /// Options keep the certificates that they have once read. These read the files anew.
    pub(super) fn fresh_options(&self) -> PgConnectOptions {
        self.options.clone().ssl_mode(self.options.get_ssl_mode())
    }
}

/// Sets how the server's certificate is checked, at least as strictly as libpq does. Also returns the file of roots.
fn with_tls(options: PgConnectOptions, given: &Given) -> Result<(PgConnectOptions, Option<PathBuf>), String> {
    use PgSslMode::{Allow, Disable, Prefer, Require, VerifyCa, VerifyFull};
    let asked = options.get_ssl_mode();
    let needs_binding = given.get("channel_binding") == Some("require");
    let is_local = options.get_socket().is_some() || options.get_host().starts_with('/');
    if is_local || matches!(asked, Disable) {
        let fault = "channel_binding=require needs TLS";
        return if needs_binding { Err(fault.to_owned()) } else { Ok((options.ssl_mode(Disable), None)) };
    }
    let is_system = given.get("sslrootcert") == Some("system");
    let in_home = |name: &str| Some(std::env::home_dir()?.join(".postgresql").join(name)).filter(|file| file.exists());
    let roots = match given.get("sslrootcert") {
        _ if is_system => None,
        Some(file) => Some(PathBuf::from(file)),
        None => in_home("root.crt").filter(|_| !matches!(asked, Allow | Prefer)),
    };
    if roots.is_some() && in_home("root.crl").is_some() {
        return Err("~/.postgresql/root.crl lists revoked certificates, which this program cannot check".to_owned());
    }
    // sqlx would report an unreadable file as a network error.
    let client_files = ["sslcert", "sslkey"].map(|name| (name, given.get(name).map(PathBuf::from)));
    for (name, file) in client_files.into_iter().chain([("sslrootcert", roots.clone())]) {
        file.map(File::open).transpose().map_err(|error| format!("its {name} cannot be read: {error}"))?;
    }
    let mode = match (asked, &roots) {
        // sqlx cannot bind the channel. A full check of the certificate keeps out the same man in the middle.
        _ if is_system || needs_binding => VerifyFull,
        (VerifyFull, _) => VerifyFull,
        (_, Some(_)) => VerifyCa,
        (VerifyCa, None) => {
            return Err("sslmode=verify-ca needs sslrootcert, since anyone can get a public certificate. To trust \
                the system's roots, use verify-full"
                .to_owned());
        }
        (Require, None) => Require,
        (Disable | Allow | Prefer, None) => Prefer,
    };
    let options = match &roots {
        Some(file) => options.ssl_root_cert(file),
        None => options.ssl_root_cert_from_pem(Vec::new()),
    };
    Ok((options.ssl_mode(mode), roots))
}
