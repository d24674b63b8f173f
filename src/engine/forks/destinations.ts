import { Refusal } from '../system/errors';
import type { Destination } from './destination';
import { FilesDestination } from './files-destination';
import type { Target } from './fork';
import type { WorkingTree } from './working-tree';

export function destinationOf(files: WorkingTree, target: Target | undefined): Destination {
  if (target?.to === 'branch') throw new Refusal('Work cannot land on a branch.');
  return new FilesDestination(files, target?.branch);
}
