//! Whom HTTPS trusts: the system's roots, and any that the entry adds. On Windows, the entry's replace the system's.

use std::path::Path;

use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig, parse_pem};

use crate::model::observed::Fault;
use crate::system::{MAX_FILE_SIZE, read_file};

#[cfg(unix)]
pub fn config(bundle: Option<&Path>) -> Result<TlsConfig, Fault> {
    let system = openssl_probe::probe().cert_file.and_then(|file| certificates(&file).ok());
    let roots = [system.unwrap_or_default(), added(bundle)?].concat();
    // A bare container has no roots of its own.
    let roots = if roots.is_empty() { RootCerts::WebPki } else { RootCerts::new_with_certs(&roots) };
    #[expect(deprecated, reason = "it lacks post-quantum key exchange; the provider that has it is a large C build")]
    let provider = rustls::crypto::ring::default_provider();
    Ok(TlsConfig::builder().unversioned_rustls_crypto_provider(provider.into()).root_certs(roots).build())
}

#[cfg(windows)]
pub fn config(bundle: Option<&Path>) -> Result<TlsConfig, Fault> {
    let roots = added(bundle)?;
    let roots = if roots.is_empty() { RootCerts::PlatformVerifier } else { RootCerts::new_with_certs(&roots) };
    Ok(TlsConfig::builder().provider(ureq::tls::TlsProvider::NativeTls).root_certs(roots).build())
}

fn added(bundle: Option<&Path>) -> Result<Vec<Certificate<'static>>, Fault> {
    let unusable =
        |error| Fault::CannotStart(format!("`tls.caBundle` is unusable: {}", crate::base::error::reason(&error)));
    bundle.map_or(Ok(Vec::new()), |bundle| certificates(bundle).map_err(unusable))
}

fn certificates(file: &Path) -> std::io::Result<Vec<Certificate<'static>>> {
    let pem = read_file(file, MAX_FILE_SIZE)?;
    let found = parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    let found: Vec<_> = found.collect();
    if found.is_empty() { Err(std::io::Error::other("it holds no PEM certificate")) } else { Ok(found) }
}
