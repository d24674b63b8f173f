import { existsSync, rmSync } from 'node:fs';
import { stemOfFile } from '../record/collection';
import { ENVIRONMENTS } from '../record/layout';
import type { VisRecord } from '../record/record';
import type { Environment } from '../resources/environment';
import { Refusal } from '../system/errors';
import { unknownName } from '../system/nearest';
import type { DoctorFinding } from './finding';

/** What a writer leaves beside a resource if it is killed before its rename. */
const HALF_WRITTEN = /\.md\.\d{5,10}$/;

/** Files that lie in an environment and that no view shows. */
export function strayFiles(environment: Environment): DoctorFinding[] {
  const { record, types } = environment;
  const names = (folder: string): string[] => {
    try {
      return record.layout.names(folder);
    } catch (error) {
      // A link that leads out is reported with the broken files.
      if (error instanceof Refusal) return [];
      throw error;
    }
  };
  const top = `${ENVIRONMENTS}/${environment.name}`;
  const known = types.map(({ name }) => name);
  return names(top).flatMap((folder): DoctorFinding[] => {
    const path = `${top}/${folder}`;
    if (known.includes(folder)) {
      const halves = names(path).filter((name) => HALF_WRITTEN.test(name));
      return halves.map((name) => halfWritten(record, `${path}/${name}`));
    }
    if (!names(path).some(stemOfFile)) return [];
    const message = `${unknownName('type', folder, known)} Its files show once settings.json declares it.`;
    return [{ kind: 'folder', severity: 'problem', path, message }];
  });
}

function halfWritten(record: VisRecord, path: string): DoctorFinding {
  const fix = (): Promise<string[]> =>
    record.locked(() => {
      rmSync(record.layout.confined(path), { force: true });
      return [`${path} is removed.`];
    });
  const message = 'A write that was cut short left this behind.';
  return { kind: 'folder', severity: 'note', path, message, fix };
}

export function missingGitignore(record: VisRecord): DoctorFinding[] {
  const path = '.vis/.gitignore';
  const exists = (name: string): boolean => existsSync(`${record.layout.root}/${name}`);
  if (exists(path) || !exists(ENVIRONMENTS)) return [];
  const fix = (): Promise<string[]> =>
    record.locked(() => {
      record.prepare();
      return [`${path} is written.`];
    });
  const message = 'It is missing, so git would carry your messages.';
  return [{ kind: 'folder', severity: 'note', path, message, fix }];
}
