<?xml version="1.0"?>
<!-- An arm with four hinges and a gripper. With every joint at 0, the gripper looks down. -->
<robot name="arm">
  <material name="grey"><color rgba="0.35 0.37 0.4 1"/></material>
  <material name="orange"><color rgba="0.95 0.5 0.1 1"/></material>

  <link name="base">
    <inertial>
      <origin xyz="0 0 0.04"/>
      <mass value="4"/>
      <inertia ixx="0.012" iyy="0.012" izz="0.02" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.04"/>
      <geometry><cylinder radius="0.1" length="0.08"/></geometry>
      <material name="grey"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.04"/>
      <geometry><cylinder radius="0.1" length="0.08"/></geometry>
    </collision>
  </link>

  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.06"/>
      <mass value="1.5"/>
      <inertia ixx="0.003" iyy="0.003" izz="0.002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.06"/>
      <geometry><cylinder radius="0.055" length="0.12"/></geometry>
      <material name="grey"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.06"/>
      <geometry><cylinder radius="0.055" length="0.12"/></geometry>
    </collision>
  </link>

  <joint name="pan" type="revolute">
    <parent link="base"/>
    <child link="turret"/>
    <origin xyz="0 0 0.08" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="60" velocity="3"/>
    <dynamics damping="0.2"/>
  </joint>

  <link name="upper_arm">
    <inertial>
      <origin xyz="0.005 0 0.14"/>
      <mass value="1.2"/>
      <inertia ixx="0.01" iyy="0.011" izz="0.002" ixy="0" ixz="0.0005" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><mesh filename="beam.obj"/></geometry>
      <material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><mesh filename="beam.obj"/></geometry>
    </collision>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.11" rpy="0 0.3 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="1.5" effort="60" velocity="3"/>
    <dynamics damping="0.2"/>
  </joint>

  <link name="forearm">
    <inertial>
      <origin xyz="0 0 0.14"/>
      <mass value="0.8"/>
      <inertia ixx="0.007" iyy="0.007" izz="0.001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><mesh filename="beam.obj"/></geometry>
      <material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><mesh filename="beam.obj"/></geometry>
    </collision>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.3" rpy="0 1.4 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="1.2" effort="40" velocity="3"/>
    <dynamics damping="0.2"/>
  </joint>

  <link name="hand">
    <inertial>
      <origin xyz="0 0 0.03"/>
      <mass value="0.3"/>
      <inertia ixx="0.0004" iyy="0.0002" izz="0.0004" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.03"/>
      <geometry><box size="0.05 0.12 0.06"/></geometry>
      <material name="grey"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.03"/>
      <geometry><box size="0.05 0.12 0.06"/></geometry>
    </collision>
  </link>

  <joint name="wrist" type="revolute">
    <parent link="forearm"/>
    <child link="hand"/>
    <origin xyz="0 0 0.3" rpy="0 1.4416 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="1" effort="10" velocity="4"/>
    <dynamics damping="0.2"/>
  </joint>

  <link name="left_finger">
    <inertial>
      <origin xyz="0 0 0.035"/>
      <mass value="0.05"/>
      <inertia ixx="2e-05" iyy="2e-05" izz="3e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.035"/>
      <geometry><box size="0.02 0.01 0.07"/></geometry>
      <material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.035"/>
      <geometry><box size="0.02 0.01 0.07"/></geometry>
    </collision>
  </link>

  <joint name="grip" type="prismatic">
    <parent link="hand"/>
    <child link="left_finger"/>
    <origin xyz="0 0.05 0.06" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.045" effort="30" velocity="0.2"/>
    <dynamics damping="0.2"/>
  </joint>

  <link name="right_finger">
    <inertial>
      <origin xyz="0 0 0.035"/>
      <mass value="0.05"/>
      <inertia ixx="2e-05" iyy="2e-05" izz="3e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.035"/>
      <geometry><box size="0.02 0.01 0.07"/></geometry>
      <material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.035"/>
      <geometry><box size="0.02 0.01 0.07"/></geometry>
    </collision>
  </link>

  <joint name="right_grip" type="prismatic">
    <parent link="hand"/>
    <child link="right_finger"/>
    <origin xyz="0 -0.05 0.06" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.045" upper="0" effort="30" velocity="0.2"/>
    <dynamics damping="0.2"/>
    <mimic joint="grip" multiplier="-1"/>
  </joint>
</robot>
