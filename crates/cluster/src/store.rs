//! What the machines share: a folder or an S3 bucket.

use crate::block_on;
use futures::{StreamExt, TryStreamExt};
use kriterion_core::fingerprint::fingerprint;
use kriterion_engine::{Error, Result};
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt, PutMode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

#[derive(Clone)]
pub struct Store {
    objects: Arc<dyn ObjectStore>,
    root: Path,
    location: String,
}

/// The parts of an experiment's place in the store.
#[derive(Clone, Copy)]
pub(crate) enum Shelf {
    /// The experiment's record, and the digest of each model's weights.
    Design,
    /// By number.
    Jobs,
    /// Unfinished runs, as of their last call.
    Partial,
    /// Why a run's last attempt failed.
    Failed,
    /// Finished runs. The first to arrive stands.
    Runs,
}

pub(crate) const RECORD: &str = "experiment";

impl Store {
    /// A folder, or `s3://BUCKET/PREFIX` with the usual `AWS_` variables.
    pub fn open(location: &str) -> Result<Self> {
        let unusable = |cause: &dyn Display| failed(location, cause);
        let (objects, root): (Arc<dyn ObjectStore>, _) = match location.split_once("://") {
            None => {
                fs_err::create_dir_all(location)?;
                let folder = LocalFileSystem::new_with_prefix(location).map_err(|cause| unusable(&cause))?;
                (Arc::new(folder.with_fsync(true)), "")
            }
            Some(("s3", rest)) if !rest.is_empty() && !rest.starts_with('/') => {
                let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
                let bucket = AmazonS3Builder::from_env().with_bucket_name(bucket).build();
                (Arc::new(bucket.map_err(|cause| unusable(&cause))?), prefix)
            }
            Some(_) => {
                return Err(Error::new("that kind of store is not known", "give a folder or s3://BUCKET/PREFIX"));
            }
        };
        Ok(Self { objects, root: root.into(), location: location.into() })
    }

    /// The part that belongs to one experiment.
    pub(crate) fn of(&self, experiment: &str) -> Self {
        Self { root: self.root.clone().join(experiment), ..self.clone() }
    }

    pub(crate) fn location(&self) -> &str {
        &self.location
    }

    pub(crate) fn get(&self, shelf: Shelf, name: &str) -> Result<Option<Vec<u8>>> {
        match block_on(async { self.objects.get(&self.path(shelf, name)).await?.bytes().await }) {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            bytes => Ok(Some(bytes.map_err(|cause| self.error(cause))?.into())),
        }
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, shelf: Shelf, name: &str) -> Result<Option<T>> {
        let value = self.get(shelf, name)?.map(|bytes| serde_json::from_slice(&bytes)).transpose();
        value.map_err(|cause| self.error(format!("{} is damaged: {cause}", self.path(shelf, name))))
    }

    pub(crate) fn put(&self, shelf: Shelf, name: &str, bytes: Vec<u8>) -> Result<()> {
        self.put_all(shelf, [(name.into(), bytes)].into_iter())
    }

    /// Holds only a few in memory at once.
    pub(crate) fn put_all(&self, shelf: Shelf, objects: impl Iterator<Item = (String, Vec<u8>)>) -> Result<()> {
        let puts = futures::stream::iter(objects)
            .map(|(name, bytes)| async move { self.objects.put(&self.path(shelf, &name), bytes.into()).await });
        block_on(puts.buffer_unordered(16).try_for_each(|_| async { Ok(()) })).map_err(|cause| self.error(cause))
    }

    /// False, with nothing changed, if there is one already.
    pub(crate) fn put_if_absent(&self, shelf: Shelf, name: &str, bytes: Vec<u8>) -> Result<bool> {
        match block_on(self.objects.put_opts(&self.path(shelf, name), bytes.into(), PutMode::Create.into())) {
            Err(object_store::Error::AlreadyExists { .. }) => Ok(false),
            put => put.map(|_| true).map_err(|cause| self.error(cause)),
        }
    }

    pub(crate) fn remove(&self, shelf: Shelf, name: &str) -> Result<()> {
        match block_on(self.objects.delete(&self.path(shelf, name))) {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            removed => removed.map_err(|cause| self.error(cause)),
        }
    }

    /// Sizes by name.
    pub(crate) fn list(&self, shelf: Shelf) -> Result<BTreeMap<String, u64>> {
        let objects = self.objects.list(Some(&self.root.clone().join(shelf.layout().0))).try_filter_map(|object| {
            let name = object.location.filename().and_then(|name| name.strip_suffix(shelf.layout().1));
            std::future::ready(Ok(name.map(|name| (name.to_owned(), object.size))))
        });
        block_on(objects.try_collect()).map_err(|cause| self.error(cause))
    }

    /// The first weights used under a model's name are the experiment's. Any others are refused.
    pub(crate) fn pin_weights(&self, spec: &str, digest: &str) -> Result<()> {
        let name = format!("weights-{:.12}", fingerprint(&spec));
        if self.put_if_absent(Shelf::Design, &name, json(&digest))?
            || self.read::<String>(Shelf::Design, &name)?.is_some_and(|first| first == digest)
        {
            return Ok(());
        }
        let message = format!("the weights of {spec} here are not those that the experiment started with");
        Err(Error::new(message, "use the same weights on every machine, or start another experiment with --name"))
    }

    fn path(&self, shelf: Shelf, name: &str) -> Path {
        let (folder, extension) = shelf.layout();
        self.root.clone().join(folder).join(format!("{name}{extension}"))
    }

    fn error(&self, cause: impl Display) -> Error {
        failed(&self.location, &cause)
    }
}

impl Shelf {
    fn layout(self) -> (&'static str, &'static str) {
        match self {
            Self::Design => ("design", ".json"),
            Self::Jobs => ("jobs", ".json"),
            Self::Partial => ("partial", ".tar"),
            Self::Failed => ("failed", ".json"),
            Self::Runs => ("runs", ".tar"),
        }
    }
}

pub(crate) fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("records have string keys")
}

fn failed(location: &str, cause: &dyn Display) -> Error {
    let hint = "check --store; for S3, check that the bucket exists and that the AWS_ variables are set";
    Error::new(format!("cannot use the store {location}: {cause}"), hint)
}
