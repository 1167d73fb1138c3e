// Built twice: as an instrument, and with -DPROBE_EFFECT as an effect.
#define DISTRHO_PLUGIN_NAME "Probe"
#define DISTRHO_PLUGIN_URI "urn:segue:probe"
#define DISTRHO_PLUGIN_NUM_OUTPUTS 2
#define DISTRHO_PLUGIN_WANT_LATENCY 1
#ifdef PROBE_EFFECT
#define DISTRHO_PLUGIN_NUM_INPUTS 2
#else
#define DISTRHO_PLUGIN_NUM_INPUTS 0
#define DISTRHO_PLUGIN_IS_SYNTH 1
#endif
