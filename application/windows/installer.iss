; The Inno Setup 6.3 script of the Windows installer. scripts/build.py defines Version and DistDirectory.

[Setup]
AppId=embexplorer
AppName=embexplorer
AppVersion={#Version}
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
DefaultDirName={autopf}\embexplorer
DisableProgramGroupPage=yes
OutputBaseFilename=embexplorer-{#Version}-windows-setup
OutputDir={#DistDirectory}
PrivilegesRequired=lowest
UninstallDisplayIcon={app}\embexplorer-window.exe
WizardStyle=modern

[InstallDelete]
; An earlier release's libraries must not remain beside the new ones.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#DistDirectory}\embexplorer\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs

[Icons]
Name: "{autoprograms}\embexplorer"; Filename: "{app}\embexplorer-window.exe"; WorkingDir: "{userdocs}"

[Registry]
Root: HKA; Subkey: "Software\Classes\.embx"; ValueType: string; ValueData: "embexplorer.Project"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\embexplorer.Project"; ValueType: string; ValueData: "embexplorer project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\embexplorer.Project\DefaultIcon"; ValueType: string; ValueData: "{app}\embexplorer-window.exe,0"
Root: HKA; Subkey: "Software\Classes\embexplorer.Project\shell\open\command"; ValueType: string; ValueData: """{app}\embexplorer-window.exe"" ""%1"""

[Run]
Filename: "{app}\embexplorer-window.exe"; Description: "{cm:LaunchProgram,embexplorer}"; Flags: nowait postinstall skipifsilent
