<!-- @component A box for a comment, which goes at once unless a review is under way. -->
<script lang="ts">
  import type { CommentLocation } from '../../../src/engine/resources/comments/location';
  import type { PageRequest } from '../../../src/extension/panels/page-requests';
  import Composer from '../../ui/Composer.svelte';
  import { store } from '../store.svelte';

  interface Props {
    key: string;
    label: string;
    verb: string;
    place: CommentLocation;
    sent: () => void;
  }

  let { key, label, verb, place, sent }: Props = $props();
  let composer: Composer;
  const reviewing = $derived(store.pending.size > 0);

  export function focus(): void {
    composer.focus();
  }

  async function submit(ask: PageRequest): Promise<boolean> {
    const done = await store.ask(ask);
    if (done) sent();
    return done;
  }

  const hold = (text: string): Promise<boolean> => submit({ ask: 'add-pending', text, place });
  const send = (text: string): Promise<boolean> =>
    submit({ ask: 'request', type: 'comment', action: 'create', text, set: place });
</script>

<Composer
  bind:this={composer}
  {key}
  {label}
  verb={reviewing ? 'Add to Review' : verb}
  send={reviewing ? hold : send}
  other={reviewing ? undefined : { label: 'Start Review', send: hold }}
/>
