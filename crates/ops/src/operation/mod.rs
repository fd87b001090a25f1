//! What an operation is, and the one path that each kind takes.
//!
//! An operation is its input type. The type's doc comment is its description in OpenAPI, MCP and
//! the reference, and its fields' comments describe the arguments. A write cannot finish without
//! saying what it did, and that is audited: in its own transaction, unless it is an [`Action`].

mod about;
mod entry;

use belfry_domain::Time;
use belfry_store::audit::Deed;
use belfry_store::{Db, Tx};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::about::{About, Body, Method, Route, Tool};
pub use self::entry::{Entry, File, Reply};
use crate::{Actor, Ops, Result};

pub trait Operation: DeserializeOwned + JsonSchema + Send + 'static {
    const ABOUT: About;
    /// The media types besides JSON that [`Self::file`] can give.
    const FILES: &[&str] = &[];
    type Output: Serialize + JsonSchema + Send + 'static;

    /// The output as a file, where that serves a caller better than JSON.
    fn file(_: &Self::Output) -> Option<File> {
        None
    }
}

/// Reads, and changes nothing.
pub trait Query: Operation {
    /// Whether all its reads must see the same moment.
    const NEEDS_SNAPSHOT: bool = false;

    fn run(self, cx: &mut Reading<'_>) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// Writes, all or nothing.
pub trait Command: Operation {
    fn run(self, cx: &mut Writing<'_>) -> impl Future<Output = Result<Done<Self::Output>>> + Send;
}

/// Waits on the outside world, as a test message does, and so holds no transaction.
pub trait Action: Operation {
    fn run(
        self,
        ops: &Ops,
        actor: &Actor,
    ) -> impl Future<Output = Result<Done<Self::Output>>> + Send;
}

/// Performs commands, all or nothing. Each of them has its own line in the audit log.
pub trait Composite: Operation {
    fn run(self, cx: &mut Writing<'_>) -> impl Future<Output = Result<Self::Output>> + Send;
}

pub struct Reading<'a> {
    pub db: Db,
    pub ops: &'a Ops,
    pub actor: &'a Actor,
    pub now: Time,
}

pub struct Writing<'a> {
    pub tx: Tx,
    pub ops: &'a Ops,
    pub actor: &'a Actor,
    pub now: Time,
    /// Set by a command that only shows what it would do: nothing is then committed.
    pub is_rehearsal: bool,
    /// It applies a configuration document, which knows monitors by their keys.
    pub(crate) is_document: bool,
}

/// A write's output, and its line in the audit log.
#[derive(Debug)]
pub struct Done<T> {
    pub output: T,
    subject_id: Option<i64>,
    summary: String,
}

impl<T> Done<T> {
    /// `summary` names things and fields, never a field's value.
    pub fn new(output: T, summary: impl Into<String>) -> Self {
        Self { output, subject_id: None, summary: summary.into() }
    }

    pub fn on(self, subject: impl Into<i64>) -> Self {
        Self { subject_id: Some(subject.into()), ..self }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Done<U> {
        Done { output: change(self.output), subject_id: self.subject_id, summary: self.summary }
    }
}

impl Ops {
    pub async fn query<Q: Query>(&self, actor: &Actor, query: Q) -> Result<Q::Output> {
        actor.require(Q::ABOUT.role)?;
        let db = if Q::NEEDS_SNAPSHOT {
            self.store.snapshot().await?
        } else {
            self.store.read().await?
        };
        query.run(&mut Reading { db, ops: self, actor, now: self.clock.now() }).await
    }

    pub async fn command<C: Command>(&self, actor: &Actor, command: C) -> Result<C::Output> {
        actor.require_to_write(C::ABOUT.role)?;
        let mut cx = self.begin(actor).await?;
        let output = cx.perform(command).await?;
        cx.commit().await.map(|()| output)
    }

    pub async fn act<A: Action>(&self, actor: &Actor, action: A) -> Result<A::Output> {
        actor.require_to_write(A::ABOUT.role)?;
        let done = action.run(self, actor).await?;
        self.audit(actor, &A::ABOUT, done).await
    }

    /// Audits what was done outside a transaction. That is no edit, and wakes nobody.
    pub(crate) async fn audit<T>(&self, actor: &Actor, about: &About, done: Done<T>) -> Result<T> {
        let mut cx = self.writing(actor, self.store.write().await?);
        let output = cx.audit(about, done).await?;
        cx.commit().await.map(|()| output)
    }

    /// Starts reads that all see the same moment, for what any role may know.
    pub async fn reading<'a>(&'a self, actor: &'a Actor) -> Result<Reading<'a>> {
        Ok(Reading { db: self.store.snapshot().await?, ops: self, actor, now: self.clock.now() })
    }

    /// Starts a transaction for several commands, or for a command and the caller's own rows.
    pub async fn begin<'a>(&'a self, actor: &'a Actor) -> Result<Writing<'a>> {
        Ok(self.writing(actor, self.store.edit().await?))
    }

    fn writing<'a>(&'a self, actor: &'a Actor, tx: Tx) -> Writing<'a> {
        let now = self.clock.now();
        Writing { tx, ops: self, actor, now, is_rehearsal: false, is_document: false }
    }
}

impl Writing<'_> {
    pub async fn perform<C: Command>(&mut self, command: C) -> Result<C::Output> {
        self.actor.require_to_write(C::ABOUT.role)?;
        let done = command.run(self).await?;
        self.audit(&C::ABOUT, done).await
    }

    pub async fn commit(self) -> Result<()> {
        if !self.is_rehearsal {
            self.tx.commit().await?;
        }
        Ok(())
    }

    pub(crate) async fn audit<T>(&mut self, about: &About, done: Done<T>) -> Result<T> {
        let Actor { name, user_id, token_id, door, .. } = self.actor.clone();
        let Done { output, subject_id, summary } = done;
        let (at, operation) = (self.now, about.name.to_owned());
        let deed =
            Deed { at, actor: name, user_id, token_id, door, operation, subject_id, summary };
        self.tx.record_deed(&deed).await?;
        Ok(output)
    }
}
