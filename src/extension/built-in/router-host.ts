import type * as vscode from 'vscode';
import type { RouterHost } from '../../engine';
import { editorModel } from './editor-model';
import { secretName } from './secrets';

export function routerHost(secrets: vscode.SecretStorage): RouterHost {
  return { secret: async (id) => secrets.get(secretName(id)), editorModel };
}
