import type { Collection } from '../record/collection';
import { editedFile } from '../record/markdown/encode';
import { identityOf, numberOf, renumbered } from '../record/names';
import { stemOf, type Summary } from '../record/resource';
import type { Transaction } from '../resources/bus';
import type { Controller } from '../resources/controller';
import type { DoctorFinding } from './finding';
import { linksIn, type Link } from './references';

/** Numbers that two files share, as they do once two clones have each made their next to-do. */
export function duplicates(controller: Controller): DoctorFinding[] {
  const { environment } = controller;
  return environment.types.flatMap(({ name: type }) => {
    const collection = environment.collection(type);
    const numbers = new Set([...collection.stems.all()].flatMap((stem) => numberOf(stem) ?? []));
    return [...numbers]
      .filter((n) => collection.stems.matching(String(n)).length > 1)
      .sort((a, b) => a - b)
      .map((n): DoctorFinding => {
        const stems = collection.stems.matching(String(n)).toSorted();
        const fix = (): Promise<string[]> =>
          controller.transact((transaction) =>
            younger(collection, n).map((resource) => renumber(transaction, resource)),
          );
        return {
          kind: 'duplicate',
          severity: 'problem',
          path: collection.folder,
          message: `${type} ${n} is the number of ${stems.join(' and ')}.`,
          ...(younger(collection, n).length > 0 && { fix }),
        };
      });
  });
}

/** All but the one that keeps the number: a broken file, else the oldest, the same in every clone. */
function younger(collection: Collection, n: number): Summary[] {
  const stems = collection.stems.matching(String(n));
  const readable = stems.flatMap((stem) => collection.refresh(stem)?.summary ?? []);
  const age = ({ created }: Summary): number => (created ? Date.parse(created) : Infinity);
  readable.sort((a, b) => age(a) - age(b) || (a.ref < b.ref ? -1 : 1));
  return readable.length < stems.length ? readable : readable.slice(1);
}

function renumber(transaction: Transaction, was: Summary): string {
  const { environment, place } = transaction;
  const collection = environment.collection(was.type);
  const n = collection.nextNumber();
  const stem = renumbered(stemOf(was.ref), n);
  // A reference finds its way by the key. Only a hand-named file has none.
  const links =
    identityOf(stemOf(was.ref)) === identityOf(stem)
      ? []
      : linksIn(environment).filter(
          ({ text, of }) => environment.resolve(text, of)?.ref === was.ref,
        );
  const text = editedFile(collection.read(stemOf(was.ref)).text, { set: { n } });
  const { ref } = place({ type: was.type, stem, text, event: 'renumbered', was });
  for (const link of links) repoint(transaction, link, ref);
  return `${was.ref} is now ${was.type} ${n}.`;
}

function repoint({ environment, place }: Transaction, link: Link, ref: string): void {
  const { from, field } = link;
  const stem = stemOf(from.ref);
  const collection = environment.collection(from.type);
  if (!collection.refresh(stem)) return;
  const { summary, text } = collection.read(stem);
  const old = field === 'refs' ? [...summary.refs] : summary.data[field];
  const value = Array.isArray(old) ? old.map((each) => (each === link.text ? ref : each)) : ref;
  const edited = editedFile(text, { set: { [field]: value } });
  place({ type: from.type, stem, text: edited, event: 'updated' });
}
