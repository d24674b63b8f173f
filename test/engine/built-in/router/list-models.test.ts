import { expect, it } from 'vitest';
import { listModels } from '../../../../src/engine/built-in/router/api/list-models';
import { TEST_KEY } from '../../../support/model-server';
import { APIS, serve } from './setup';

it.each(APIS)(
  'lists the models of %s, and says when the key or the address is wrong',
  async (api) => {
    const server = await serve(api);
    expect(await listModels(api, server.url, TEST_KEY)).toEqual(server.provider.models);
    await expect(listModels(api, server.url, 'wrong')).rejects.toThrow('refused the key');
    await server.close();
    await expect(listModels(api, server.url, TEST_KEY)).rejects.toThrow(
      /Nothing answers at|hung up/,
    );
  },
);
