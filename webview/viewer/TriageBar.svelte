<!-- @component Under a list of to-dos: what can be done to the marked ones, or else the keys. -->
<script lang="ts">
  import Button from '../ui/Button.svelte';
  import { type Selection, TRIAGE } from './selection.svelte';
  import { store } from './store.svelte';
  import Undo from './Undo.svelte';

  let { selection, keys = '' }: { selection: Selection; keys?: string } = $props();
</script>

<footer class="inline wrap">
  {#if selection.refs.length > 0 && store.writable}
    <b>{selection.refs.length} selected</b>
    {#each TRIAGE as { command, label } (command)}<Button
        {label}
        onclick={() => selection.run(command)}
      />{/each}
    <Button icon="close" label="Clear the Selection" onclick={() => selection.clear()} />
  {/if}
  <p id="keys" class="muted clipped" hidden={selection.refs.length > 0}>
    X select · {TRIAGE.map(({ key, label }) => `${key.toUpperCase()} ${label.toLowerCase()}`).join(
      ' · ',
    )}{keys}
  </p>
  <Undo />
</footer>

<style>
  footer {
    flex: none;
    min-height: 38px;
    padding: 4px 16px;
  }
  b {
    margin-right: 4px;
  }
  p {
    flex: 1 1 0;
    font-size: 11px;
  }
</style>
