//! An operation with its types erased, as the doors see it: JSON in, JSON out.

use std::any::TypeId;

use belfry_domain::problem;
use futures_util::future::BoxFuture;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value};

use super::{About, Action, Command, Composite, Operation, Query};
use crate::{Actor, Ops, Result};

type Call = for<'a> fn(&'a Ops, &'a Actor, Value) -> BoxFuture<'a, Result<Box<dyn Reply>>>;

pub struct Entry {
    pub about: About,
    pub writes: bool,
    pub has_output: bool,
    pub files: &'static [&'static str],
    /// The input's own schema, never a reference to it.
    pub input: fn(&mut SchemaGenerator) -> Schema,
    pub output: fn(&mut SchemaGenerator) -> Schema,
    call: Call,
}

impl Entry {
    pub fn query<Q: Query>() -> Self {
        Self::new::<Q>(false, |ops, actor, input| {
            Box::pin(async { ops.query::<Q>(actor, problem::parse(input)?).await.map(reply::<Q>) })
        })
    }

    pub fn command<C: Command>() -> Self {
        Self::new::<C>(true, |ops, actor, input| {
            Box::pin(async {
                ops.command::<C>(actor, problem::parse(input)?).await.map(reply::<C>)
            })
        })
    }

    pub fn action<A: Action>() -> Self {
        Self::new::<A>(true, |ops, actor, input| {
            Box::pin(async { ops.act::<A>(actor, problem::parse(input)?).await.map(reply::<A>) })
        })
    }

    pub fn composite<C: Composite>() -> Self {
        Self::new::<C>(true, |ops, actor, input| {
            Box::pin(async {
                let composite: C = problem::parse(input)?;
                let mut cx = ops.begin(actor).await?;
                let output = composite.run(&mut cx).await?;
                cx.commit().await.map(|()| reply::<C>(output))
            })
        })
    }

    fn new<O: Operation>(writes: bool, call: Call) -> Self {
        Self {
            about: O::ABOUT,
            writes,
            has_output: TypeId::of::<O::Output>() != TypeId::of::<()>(),
            files: O::FILES,
            input: O::json_schema,
            output: SchemaGenerator::subschema_for::<O::Output>,
            call,
        }
    }

    pub fn admit(&self, actor: &Actor) -> Result<()> {
        let role = self.about.role;
        if self.writes { actor.require_to_write(role) } else { actor.require(role) }
    }

    /// Permission comes first, so a caller who lacks it learns nothing from validation.
    pub async fn call(
        &self,
        ops: &Ops,
        actor: &Actor,
        input: Map<String, Value>,
    ) -> Result<Box<dyn Reply>> {
        self.admit(actor)?;
        (self.call)(ops, actor, input.into()).await
    }
}

/// An operation's output, rendered only in the form that its door needs.
pub trait Reply: Send {
    fn json(&self) -> String;
    fn value(&self) -> Value;
    fn file(&self) -> Option<File>;
}

#[derive(Debug)]
pub struct File {
    pub media_type: &'static str,
    /// The name to save it under, if it is a download.
    pub name: Option<String>,
    pub text: String,
}

struct Output<O: Operation>(O::Output);

fn reply<O: Operation>(output: O::Output) -> Box<dyn Reply> {
    Box::new(Output::<O>(output))
}

impl<O: Operation> Reply for Output<O> {
    fn json(&self) -> String {
        serde_json::to_string(&self.0).expect("outputs have only text keys")
    }

    fn value(&self) -> Value {
        serde_json::to_value(&self.0).expect("outputs have only text keys")
    }

    fn file(&self) -> Option<File> {
        O::file(&self.0)
    }
}
