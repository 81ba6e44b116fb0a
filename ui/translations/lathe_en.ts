<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="en">
<context>
    <name>Tr</name>
    <message numerus="yes">
        <source>%1 time(s)</source>
        <translation>
            <numerusform>%1 time</numerusform>
            <numerusform>%1 times</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>the start of %1 element(s)</source>
        <translation>
            <numerusform>the start of %1 element</numerusform>
            <numerusform>the start of %1 elements</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>Whole kernel, %1 barrier(s)</source>
        <translation>
            <numerusform>Whole kernel, %1 barrier</numerusform>
            <numerusform>Whole kernel, %1 barriers</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 register(s)</source>
        <translation>
            <numerusform>%1 register</numerusform>
            <numerusform>%1 registers</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 case(s). Each is checked, and timed cold and in batches.</source>
        <translation>
            <numerusform>%1 case. Each is checked, and timed cold and in batches.</numerusform>
            <numerusform>%1 cases. Each is checked, and timed cold and in batches.</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%2. Stopped at %1 sample(s): %3</source>
        <translation>
            <numerusform>%2. Stopped at %1 sample: %3</numerusform>
            <numerusform>%2. Stopped at %1 samples: %3</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 item(s)</source>
        <translation>
            <numerusform>%1 item</numerusform>
            <numerusform>%1 items</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 register(s) an item</source>
        <translation>
            <numerusform>%1 register an item</numerusform>
            <numerusform>%1 registers an item</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 group(s)</source>
        <translation>
            <numerusform>%1 group</numerusform>
            <numerusform>%1 groups</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 configuration(s)</source>
        <translation>
            <numerusform>%1 configuration</numerusform>
            <numerusform>%1 configurations</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 page(s)</source>
        <translation>
            <numerusform>%1 page</numerusform>
            <numerusform>%1 pages</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 second(s)</source>
        <translation>
            <numerusform>%1 second</numerusform>
            <numerusform>%1 seconds</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>Search %1 op(s)</source>
        <translation>
            <numerusform>Search %1 op</numerusform>
            <numerusform>Search %1 ops</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 element(s)</source>
        <translation>
            <numerusform>%1 element</numerusform>
            <numerusform>%1 elements</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>It has %1 byte(s), and no header that says what they are.</source>
        <translation>
            <numerusform>It has %1 byte, and no header that says what they are.</numerusform>
            <numerusform>It has %1 bytes, and no header that says what they are.</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 tensor(s)</source>
        <translation>
            <numerusform>%1 tensor</numerusform>
            <numerusform>%1 tensors</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%2 in %1 call(s)</source>
        <translation>
            <numerusform>%2 in %1 call</numerusform>
            <numerusform>%2 in %1 calls</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 sample(s)</source>
        <translation>
            <numerusform>%1 sample</numerusform>
            <numerusform>%1 samples</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 event(s) in %2</source>
        <translation>
            <numerusform>%1 event in %2</numerusform>
            <numerusform>%1 events in %2</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 event(s)</source>
        <translation>
            <numerusform>%1 event</numerusform>
            <numerusform>%1 events</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1 event(s), such as %2
%3 together</source>
        <translation>
            <numerusform>%1 event, such as %2
%3 together</numerusform>
            <numerusform>%1 events, such as %2
%3 together</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>the best is tied with %1 other(s)</source>
        <translation>
            <numerusform>the best is tied with %1 other</numerusform>
            <numerusform>the best is tied with %1 others</numerusform>
        </translation>
    </message>
</context>
</TS>
