<script lang="ts">
  import Banner from '../ui/Banner.svelte';
  import Blank from '../ui/Blank.svelte';
  import Button from '../ui/Button.svelte';
  import Pending from './Pending.svelte';
  import Composer from './Composer.svelte';
  import Meters from './Meters.svelte';
  import { act, store } from './store.svelte';
  import Transcript from './Transcript.svelte';

  const { controls } = $derived(store);
  /** An error that happened between turns, so that no turn shows it. */
  const idleError = $derived.by(() => {
    const [why, last] = [controls?.guest?.why, store.turnsOf(controls?.session ?? '').at(-1)];
    return why && last && !last.answer.includes(why) ? `The agent failed: ${why}` : null;
  });

  function onkeydown({ key, defaultPrevented, isComposing }: KeyboardEvent): void {
    if (key === 'Escape' && !defaultPrevented && !isComposing && store.isBusy)
      act({ do: 'interrupt' });
  }
</script>

<svelte:window {onkeydown} />

<main>
  {#if !controls}
    <Blank text="Opening the session…" />
  {:else}
    {#if store.turns.size > 0}
      <Transcript session={controls.session} />
    {:else if controls.guest}
      <Blank
        icon={controls.state === 'failed' ? 'error' : 'eye'}
        text={controls.guest.why ??
          (controls.state === 'starting'
            ? `Starting ${controls.guest.name}…`
            : `Say what you want done. ${controls.guest.name} uses its own models, tools and settings.`)}
      />
    {:else if controls.model}
      <Blank
        icon="eye"
        text="Say what you want done. It reads and edits this project’s files, and asks before it runs a command."
      />
    {:else}
      <Blank
        icon="key"
        text="The built-in agent needs a model: an API key, a local server, or your Copilot subscription."
      >
        <Button label="Set Provider" primary onclick={() => act({ do: 'set-provider' })} />
      </Blank>
    {/if}
    <footer class="stack">
      {#if store.problem}<Banner text={store.problem} dismiss={() => (store.problem = null)} />{/if}
      {#if controls.routing}<Banner text={controls.routing} />{/if}
      {#if idleError}<Banner text={idleError} />{/if}
      <Pending {controls} />
      <Composer />
      <Meters {controls} />
    </footer>
  {/if}
</main>

<style>
  main {
    --column: max(16px, 50% - 420px);
    display: flex;
    flex-direction: column;
    height: 100%;
  }
  footer {
    gap: 6px;
    padding: 6px var(--column) 8px;
  }
</style>
