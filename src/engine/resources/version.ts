import type { Resource } from '../record/resource';
import { sha256 } from '../system/hash';
import { trimmedLines } from '../system/text';
import type { ResourceType } from './types/type';

/** Stands for what a person reads in a resource. What Vis keeps up, such as a status, is no part. */
export function versionOf(type: ResourceType, { title, body, data }: Resource): string {
  const fields = Object.entries(type.fields).flatMap(([name, { managed }]) =>
    managed ? [] : [data[name]],
  );
  const lines = trimmedLines(body.trim());
  return sha256(JSON.stringify([title, lines, fields])).slice(0, 16);
}

/** Stands for what a person reads in a resource's parts. Their ticks are no part of that. */
export function versionOfParts(parts: readonly (readonly [ResourceType, Resource])[]): string {
  const versions = parts.map(([type, part]) =>
    versionOf(type, { ...part, body: wordingOf(part.body).join('\n') }),
  );
  return sha256(versions.join()).slice(0, 16);
}

/** A body's lines, for comparing: ticking a checkbox is no rewrite, and nor is a trimming of blanks. */
export function wordingOf(body: string): string[] {
  return trimmedLines(body.trim()).map((line) =>
    line.replace(/^([\s>]*(?:[-*+]|\d+[.)]) +)\[[xX]\]/, '$1[ ]'),
  );
}
