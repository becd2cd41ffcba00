; AgentNotify's installer for Windows. It installs for the current user, and so needs no
; administrator. `scripts/package` compiles it, and defines:
;
;   VERSION   such as 1.2.3             PROGRAMS  the folder with the built programs
;   OUTPUT    the installer's path      PUBLISHER
;
; /S installs or uninstalls without asking. With it, /DELETEAPPDATA also deletes the user's data.

Unicode true
; Build a 64-bit installer where NSIS can, since Debian's Wine runs only 64-bit programs. Debian's
; NSIS has the parts for that, and NSIS for Windows does not.
!if /FileExists "${NSISDIR}\Stubs\lzma-amd64-unicode"
  Target amd64-unicode
!endif
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor lzma

!define NAME AgentNotify
!define APP_ID dev.agentnotify.app
!define TRAY_APP agentnotify-desktop.exe
!define DATA_FOLDER "$LOCALAPPDATA\${NAME}"
!define OLD_PUBLISHER_KEY "Software\The AgentNotify contributors"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"

Name "${NAME}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
SpaceTexts none
BrandingText "${NAME} ${VERSION}"

; The file's version may have only numbers.
!searchparse "${VERSION}-" "" NUMERIC_VERSION "-"
VIProductVersion "${NUMERIC_VERSION}.0"
VIAddVersionKey ProductName "${NAME}"
VIAddVersionKey FileDescription "${NAME} Setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "${PUBLISHER}"

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh
!include WinMessages.nsh
!include running-programs.nsh
!include user-entries.nsh
!include user-path.nsh

!define MUI_ICON ..\..\icons\icon.ico
!define MUI_UNICON ..\..\icons\icon.ico
!define MUI_WELCOMEFINISHPAGE_BITMAP "${NSISDIR}\Contrib\Graphics\Wizard\nsis3-grey.bmp"
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE RefuseDataFolder
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TEXT "${NAME} is installed. To use the agentnotify command, open a new terminal."
!define MUI_FINISHPAGE_RUN "$INSTDIR\${TRAY_APP}"
!define MUI_FINISHPAGE_RUN_TEXT "Open ${NAME}"
!insertmacro MUI_PAGE_FINISH
!define MUI_PAGE_HEADER_TEXT "Uninstall ${NAME}"
!define MUI_PAGE_HEADER_SUBTEXT "Choose whether to keep your data."
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_COMPONENTSPAGE_TEXT_COMPLIST "What to remove:"
!define MUI_COMPONENTSPAGE_TEXT_TOP "This disconnects your coding agents and removes ${NAME}. \
  Your settings and history stay, unless you choose to delete them."
!insertmacro MUI_UNPAGE_COMPONENTS
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; The data folder must not be on PATH, and deleting the data must not delete the programs.
Function RefuseDataFolder
  ${If} $INSTDIR == "${DATA_FOLDER}"
    MessageBox MB_OK|MB_ICONEXCLAMATION "$INSTDIR is for ${NAME}'s data. Choose another folder." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Section "${NAME}"
  ; A silent installation skips the page that checks the folder.
  Call RefuseDataFolder
  SetRegView 64
  SetOutPath $INSTDIR
  !insertmacro QuitTrayApp
  !insertmacro FreePrograms
  File "${PROGRAMS}\agentnotify.exe"
  File "${PROGRAMS}\agentnotifyd.exe"
  File "${PROGRAMS}\${TRAY_APP}"
  ; Only a build with MinGW loads this from a file.
  !if /FileExists "${PROGRAMS}\WebView2Loader.dll"
    File "${PROGRAMS}\WebView2Loader.dll"
  !endif
  File /oname=LICENSE.txt ..\..\LICENSE
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "$INSTDIR\${TRAY_APP}"
  !insertmacro EditUserPath Add

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "${NAME}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\${TRAY_APP}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" Publisher "${PUBLISHER}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize $0

  ; A silent upgrade restarts the tray app, since agents may be waiting for an answer. Otherwise the
  ; last page offers to start it.
  ${If} $WasTrayAppRunning = 1
  ${AndIf} ${Silent}
    Exec '"$INSTDIR\${TRAY_APP}"'
  ${EndIf}
SectionEnd

Section "un.${NAME}"
  SectionIn RO
  SetRegView 64
  ; An agent whose hooks name a missing program would report an error at every step.
  nsExec::ExecToLog '"$INSTDIR\agentnotify.exe" uninstall --all'
  Pop $0
  ${If} $0 != 0
    MessageBox MB_OK|MB_ICONEXCLAMATION "Some coding agents could not be disconnected. Choose \
      Show details to see which, and remove ${NAME}'s hooks from their settings." /SD IDOK
  ${EndIf}
  nsExec::ExecToLog '"$INSTDIR\agentnotify.exe" service uninstall'
  Pop $0
  !insertmacro QuitTrayApp
  !insertmacro FreePrograms

  Call un.RemoveLoginEntries
  Call un.RemoveToastIdentities
  !insertmacro EditUserPath Remove
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  Delete "$SMPROGRAMS\${NAME}.lnk"
  ; Version 0.1.0 made these. An upgrade keeps the shortcut, which still starts the app.
  Delete "$DESKTOP\${NAME}.lnk"
  DeleteRegKey HKCU "${OLD_PUBLISHER_KEY}\${NAME}"
  DeleteRegKey /ifempty HKCU "${OLD_PUBLISHER_KEY}"
  ; The user may have chosen a folder that has other files too.
  Delete "$INSTDIR\agentnotify.exe"
  Delete "$INSTDIR\agentnotifyd.exe"
  Delete "$INSTDIR\${TRAY_APP}"
  Delete "$INSTDIR\WebView2Loader.dll"
  Delete "$INSTDIR\LICENSE.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  ; WebView2's own files.
  RMDir /r "$LOCALAPPDATA\${APP_ID}"
SectionEnd

Section /o "un.Delete the application data" DATA_SECTION
  RMDir /r "${DATA_FOLDER}"
SectionEnd

Function un.onInit
  ClearErrors
  ${GetOptions} $CMDLINE /DELETEAPPDATA $0
  ${IfNot} ${Errors}
    !insertmacro SelectSection ${DATA_SECTION}
  ${EndIf}
FunctionEnd
