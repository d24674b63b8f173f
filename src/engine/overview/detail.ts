import { join } from 'node:path';
import type { Summary, Value } from '../record/resource';
import type { Environment } from '../resources/environment';
import { commentsOn, reactionsOn, wordsOf } from '../resources/threads';
import { comment, reaction } from '../resources/types';
import { readText } from '../system/files';
import type { Detail, Row, Said } from './page-data';
import type { Standing } from './standing';

const MAX_LINKS = 500;

type StandingOf = (resource: Summary) => Standing;

/** Refuses a resource that is gone or broken. Without `linked`, no other resource is looked at. */
export function detailOf(
  environment: Environment,
  ref: string,
  standingOf: StandingOf,
  linked: boolean,
): Detail {
  const resource = environment.read(ref);
  const row = (each: Summary): Row => ({ resource: each, standing: standingOf(each) });
  const said = (each: Summary, depth: number): Said => ({
    ...row(each),
    words: wordsOf(environment.read(each.ref)),
    replies: depth > 0 ? [] : commentsOn(environment, each).map((reply) => said(reply, 1)),
  });
  const lines = (text = ''): number => text.trimEnd().split('\n').length;
  return {
    resource,
    standing: standingOf(resource),
    words: wordsOf(resource),
    bodyLine: linked
      ? lines(readText(join(environment.root, resource.path))) - lines(resource.body) + 1
      : 1,
    comments: commentsOn(environment, resource).map((each) => said(each, 0)),
    reactions: reactionsOn(environment, resource),
    refersTo: linked
      ? [...new Set(linksOf(environment, resource).map(({ to }) => to))].map(row)
      : [],
    referredBy: linked
      ? referrers(environment, resource).map(({ from, by }) => ({ ...row(from), by }))
      : [],
  };
}

function referrers(environment: Environment, { ref }: Summary): { from: Summary; by: string }[] {
  return environment.types
    .filter((type) => type !== comment && type !== reaction)
    .flatMap(({ name }) => environment.all(name))
    .flatMap((from) => {
      const link =
        from.deleted === null && linksOf(environment, from).find(({ to }) => to.ref === ref);
      return link ? { from, by: link.by } : [];
    })
    .slice(0, MAX_LINKS);
}

function linksOf(environment: Environment, from: Summary): { by: string; to: Summary }[] {
  const links: { by: string; to: Summary }[] = [];
  const follow = (by: string, value: Value | readonly string[] | undefined, of?: string): void => {
    for (const each of Array.isArray(value) ? value : [value]) {
      const to = typeof each === 'string' && environment.resolve(each, of);
      if (to) links.push({ by, to });
    }
  };
  follow('refs', from.refs, from.type);
  const { fields } = environment.type(from.type);
  for (const name in fields) {
    if (fields[name]?.kind.startsWith('ref')) follow(name, from.data[name], fields[name].of);
  }
  return links;
}
