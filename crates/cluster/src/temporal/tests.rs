//! Connections to a mock that, like Temporal Cloud, wants TLS and a key. Its certificates come from `openssl`.

use super::*;
use std::process::Command;
use std::sync::{Arc, Mutex};
use tempfile::TempDir;
use temporalio_client::tonic::codegen::Bytes;
use temporalio_client::tonic::codegen::http::{HeaderMap, Response};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

const KEY: &str = "the-right-key";

/// A folder of settings and certificates, so that the user's own profile is never read.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    fn variables(&self, set: &[(&str, &str)]) -> Variables {
        let set = set.iter().map(|&(name, value)| (name.to_owned(), value.to_owned()));
        set.chain([("TEMPORAL_CONFIG_FILE".into(), self.path("temporal.toml"))]).collect()
    }

    /// Writes `NAME.pem` and `NAME.key`, and gives the path of the first.
    fn certificate(&self, name: &str, more: &str) -> String {
        let key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
        let arguments = format!("req -x509 {key} -subj /CN={name} -keyout {name}.key -out {name}.pem {more}");
        let made = Command::new("openssl").args(arguments.split_whitespace()).current_dir(self.0.path()).output();
        assert!(made.expect("openssl is installed").status.success());
        self.path(&format!("{name}.pem"))
    }
}

struct Cloud {
    folder: Folder,
    address: String,
    authority: String,
    requests: Arc<Mutex<Vec<HeaderMap>>>,
}

impl Cloud {
    fn start() -> Self {
        let folder = Folder::new();
        let authority = folder.certificate("ca", "");
        let signed = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        let certificate = CertificateDer::from_pem_file(folder.certificate("server", signed)).unwrap();
        let key = PrivateKeyDer::from_pem_file(folder.path("server.key")).unwrap();
        let builder = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().unwrap();
        let mut config = builder.with_no_client_auth().with_single_cert(vec![certificate], key).unwrap();
        config.alpn_protocols = vec![b"h2".to_vec()];
        let (tls, requests) = (TlsAcceptor::from(Arc::new(config)), Arc::<Mutex<Vec<HeaderMap>>>::default());
        let log = requests.clone();
        let address = block_on(async {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let address = listener.local_addr().unwrap().to_string();
            tokio::spawn(async move {
                while let Ok((socket, _)) = listener.accept().await {
                    tokio::spawn(serve(tls.clone(), socket, log.clone()));
                }
            });
            address
        });
        Self { folder, address, authority, requests }
    }

    fn connect(&self, variables: &[(&str, &str)]) -> Result<Temporal> {
        Temporal::connect_with(&self.address, Some("ours.a1b2c"), self.folder.variables(variables))
    }
}

/// Answers each request with an empty message, or refuses it and repeats the key that it came with.
async fn serve(tls: TlsAcceptor, socket: TcpStream, log: Arc<Mutex<Vec<HeaderMap>>>) -> Option<()> {
    let mut connection = h2::server::handshake(tls.accept(socket).await.ok()?).await.ok()?;
    loop {
        let (request, mut respond) = connection.accept().await?.ok()?;
        log.lock().unwrap().push(request.headers().clone());
        let given = request.headers().get("authorization").map_or("nobody", |value| value.to_str().unwrap());
        let head = Response::builder().header("content-type", "application/grpc");
        if given == format!("Bearer {KEY}") {
            let mut body = respond.send_response(head.body(()).unwrap(), false).ok()?;
            body.send_data(Bytes::from_static(&[0; 5]), false).ok()?;
            body.send_trailers(HeaderMap::from_iter([("grpc-status".parse().unwrap(), 0.into())])).ok()?;
        } else {
            let head =
                head.header("grpc-status", Code::Unauthenticated as i32).header("grpc-message", format!("not {given}"));
            respond.send_response(head.body(()).unwrap(), true).ok()?;
        }
        // A client whose request is dropped unread sees the stream reset.
        tokio::spawn(async move {
            let mut body = request.into_body();
            while let Some(Ok(_)) = body.data().await {}
        });
    }
}

#[test]
fn the_key_arrives_over_tls_with_the_namespace() {
    let cloud = Cloud::start();
    let authority = ("TEMPORAL_TLS_SERVER_CA_CERT_PATH", &*cloud.authority);
    let temporal = cloud.connect(&[("TEMPORAL_API_KEY", &format!("{KEY}\n")), authority]).unwrap();
    let first = cloud.requests.lock().unwrap()[0].clone();
    assert_eq!(first["authorization"], format!("Bearer {KEY}"));
    assert_eq!(first["temporal-namespace"], "ours.a1b2c");
    assert!(temporal.error(format!("echo {KEY}")).message.ends_with("echo [redacted]"));
}

#[test]
fn a_server_that_cannot_prove_itself_never_sees_the_key() {
    let cloud = Cloud::start();
    let (key, stranger) = (("TEMPORAL_API_KEY", KEY), cloud.folder.certificate("stranger", ""));
    for variables in [
        &[key][..],
        &[key, ("TEMPORAL_TLS_SERVER_CA_CERT_PATH", &stranger)],
        &[key, ("TEMPORAL_TLS_SERVER_CA_CERT_PATH", &cloud.authority), ("TEMPORAL_TLS_SERVER_NAME", "other.test")],
    ] {
        let error = cloud.connect(variables).err().unwrap();
        assert!(
            error.message.contains("cannot make a TLS connection") && error.message.contains("certificate"),
            "{error}"
        );
    }
    assert!(cloud.requests.lock().unwrap().is_empty());
}

#[test]
fn a_refusal_names_its_remedy_and_not_the_key() {
    let cloud = Cloud::start();
    let authority = ("TEMPORAL_TLS_SERVER_CA_CERT_PATH", &*cloud.authority);
    for (variables, said) in [
        (&[authority, ("TEMPORAL_API_KEY", "a-wrong-key")][..], "not Bearer [redacted]\nhint: check TEMPORAL_API_KEY"),
        (&[authority], "not nobody\nhint: set TEMPORAL_API_KEY"),
        (&[], "TEMPORAL_TLS=true"),
        (&[("TEMPORAL_TLS_SERVER_CA_CERT_PATH", "lost.pem")], "cannot read Temporal's certificates: lost.pem"),
    ] {
        let error = cloud.connect(variables).err().unwrap().to_string();
        assert!(error.contains(said), "{error}");
    }
}

#[test]
fn a_key_leaves_this_machine_only_under_tls() {
    let folder = Folder::new();
    let (key, off) = (("TEMPORAL_API_KEY", KEY), ("TEMPORAL_TLS", "false"));
    // These settings are only read. Nothing is connected to.
    for (address, variables, scheme) in [
        ("temporal.test:7233", &[][..], Some("http")),
        ("temporal.test:7233", &[("TEMPORAL_API_KEY", "")], Some("http")),
        ("temporal.test:7233", &[key], Some("https")),
        ("https://temporal.test:443", &[], Some("https")),
        ("temporal.test:7233", &[key, off], None),
        ("http://temporal.test:7233", &[key], None),
        ("temporal.test:7233", &[("TEMPORAL_GRPC_META_AUTHORIZATION", "Bearer other")], None),
        ("localhost:7233", &[key, off], Some("http")),
        ("http://[::1]:7233", &[key], Some("http")),
    ] {
        match Target::resolve(address, None, folder.variables(variables)) {
            Ok(Target { options, .. }) => {
                assert_eq!(Some(options.target.scheme()), scheme, "{address} {variables:?}");
                assert_eq!(options.tls_options.is_some(), scheme == Some("https"));
            }
            Err(error) => assert!(scheme.is_none() && error.message.contains("without TLS"), "{address}: {error}"),
        }
    }
    for address in
        ["temporal.test", "user:word@temporal.test:7233", "grpc://temporal.test:7233", "temporal.test:7233/a"]
    {
        let error = Target::resolve(address, None, folder.variables(&[])).err().unwrap();
        assert_eq!(error.message, "the Temporal address is not HOST:PORT");
    }
}

#[test]
fn a_saved_profile_serves_only_its_own_server_and_is_never_quoted() {
    let folder = Folder::new();
    let profile =
        format!("[profile.default]\naddress = \"cloud.test:7233\"\nnamespace = \"saved\"\napi_key = \"{KEY}\"");
    fs_err::write(folder.path("temporal.toml"), &profile).unwrap();
    let resolve = |address, namespace| {
        Target::resolve(address, namespace, folder.variables(&[]))
            .map(|target| (target.namespace, target.options.api_key))
    };
    assert_eq!(resolve("cloud.test:7233", None).unwrap(), ("saved".into(), Some(KEY.into())));
    assert_eq!(resolve("cloud.test:7233", Some("given")).unwrap().0, "given");
    assert_eq!(resolve("127.0.0.1:7233", None).unwrap(), ("default".into(), None));

    fs_err::write(folder.path("temporal.toml"), profile.trim_end_matches('"')).unwrap();
    let error = resolve("cloud.test:7233", None).unwrap_err().to_string();
    assert!(error.contains("line 4") && !error.contains(KEY), "{error}");
}
