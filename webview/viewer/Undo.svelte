<script lang="ts">
  import { store } from './store.svelte';
  import CommandLink from './CommandLink.svelte';
</script>

<p class="small" role="status">
  {#if store.frame?.undo}
    <span class="muted">{store.frame.undo}.</span>
    <CommandLink label="Undo" title="Z" command="undo" />
  {/if}
</p>

<style>
  p {
    margin-left: auto;
  }
</style>
