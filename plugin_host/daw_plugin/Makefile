# Builds Segue.vst3 and Segue.clap into the Python package, where `segue daw install` finds them. On Debian 12:
#
#     make -C plugin_host/daw_plugin            for Linux; needs dpf-source, g++, make and patch
#     make -C plugin_host/daw_plugin windows    for Windows; also needs g++-mingw-w64-x86-64-posix

DPF ?= /usr/share/dpf
BUILT := ../segue_host/bridge/built
FLAGS := -std=c++17 -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections -DNDEBUG -I. -isystem objects/distrho

COMPILER_linux := g++
COMPILER_win32 := x86_64-w64-mingw32-g++-posix
LIBRARIES_linux := -pthread -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL,-Bsymbolic,--no-undefined
LIBRARIES_win32 := -static -lws2_32
LINK = mkdir -p $(@D) && $(COMPILER_$*) -shared -s -Wl,--gc-sections $^ $(LIBRARIES_$*) -o $@

.PHONY: linux windows
.SECONDARY:
linux: $(BUILT)/linux/Segue.vst3 $(BUILT)/linux/Segue.clap
windows: $(BUILT)/win32/Segue.vst3 $(BUILT)/win32/Segue.clap

$(BUILT)/%/Segue.vst3: objects/%-plugin.o objects/%-vst3.o
	$(LINK)

$(BUILT)/%/Segue.clap: objects/%-plugin.o objects/%-clap.o
	$(LINK)

objects/%-plugin.o: plugin.cpp $(wildcard *.hpp) objects/patched
	$(COMPILER_$*) $(FLAGS) -O3 -Wall -Wextra -c $< -o $@

objects/%-vst3.o: objects/patched
	$(COMPILER_$*) $(FLAGS) -O1 -w -DDISTRHO_PLUGIN_TARGET_VST3 -c objects/distrho/DistrhoPluginMain.cpp -o $@

objects/%-clap.o: objects/patched
	$(COMPILER_$*) $(FLAGS) -O1 -w -DDISTRHO_PLUGIN_TARGET_CLAP -c objects/distrho/DistrhoPluginMain.cpp -o $@

objects/patched: dpf.patch DistrhoPluginInfo.h
	rm -rf objects && mkdir objects && cp -r $(DPF)/distrho objects
	patch -s -p1 -d objects <dpf.patch && touch $@
